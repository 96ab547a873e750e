use std::path::PathBuf;

use hyperconf::{Config, Format, ProblemKind};

use crate::experiment::{Backbone, Dtype, Experiment, LossScale, Strategy};
use crate::optimization::{Optimizer, Schedule, Warmup};

fn resnet50() -> PathBuf {
    let corpus = std::env::var_os("HYPERCONF_CORPUS").expect("HYPERCONF_CORPUS names the corpus");
    PathBuf::from(corpus)
        .join("tensorflow-models/official/vision/configs/experiments/image_classification")
        .join("imagenet_resnet50_tpu.yaml")
}

#[test]
fn the_sample_loads() {
    let experiment = Experiment::from_file("model_garden/flowers_mobilenet.yaml").unwrap();
    assert_eq!(experiment.runtime.loss_scale, Some(LossScale::Dynamic));
    assert!(!experiment.task.validation_data.is_training);
    let Optimizer::Adamw {
        adam,
        weight_decay_rate,
    } = experiment.trainer.optimizer_config.optimizer
    else {
        panic!("not AdamW");
    };
    assert_eq!(
        (adam.beta_1, adam.beta_2, weight_decay_rate),
        (0.9, 0.98, 0.05)
    );
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_resnet50_loads_unchanged() {
    let Experiment {
        runtime,
        task,
        trainer,
    } = Experiment::from_file(resnet50()).unwrap();
    assert_eq!(runtime.distribution_strategy, Strategy::Tpu);
    assert_eq!(runtime.mixed_precision_dtype, Some(Dtype::Bfloat16));
    assert_eq!(
        (task.model.num_classes, task.model.input_size),
        (1001, [224, 224, 3])
    );
    assert!(matches!(
        task.model.backbone,
        Backbone::Resnet { model_id: 50, .. }
    ));
    assert_eq!(
        (task.losses.l2_weight_decay, task.losses.label_smoothing),
        (1e-4, 0.1)
    );
    assert!(
        task.train_data
            .input_path
            .ends_with("imagenet-2012-tfrecord/train*")
    );
    assert_eq!(task.train_data.global_batch_size, 4096);
    assert!(task.train_data.drop_remainder && !task.validation_data.drop_remainder);
    assert_eq!((trainer.train_steps, trainer.validation_steps), (28080, 13));

    let optimization = trainer.optimizer_config;
    assert_eq!(
        optimization.optimizer,
        Optimizer::Sgd {
            momentum: 0.9,
            nesterov: false
        }
    );
    let (boundaries, values) = (vec![9360, 18720, 24960], vec![1.6, 0.16, 0.016, 0.0016]);
    assert_eq!(
        optimization.learning_rate,
        Schedule::Stepwise { boundaries, values }
    );
    assert!(matches!(
        optimization.warmup,
        Some(Warmup::Linear {
            warmup_steps: 1560,
            ..
        })
    ));
}

#[test]
#[ignore = "needs the corpus"]
fn three_mistakes_in_corpus_resnet50_are_all_reported() {
    let text = std::fs::read_to_string(resnet50()).unwrap();
    let text = text
        .replace("model_id:", "modle_id:")
        .replace("train_steps: 28080", "train_steps: many")
        .replace("momentum: 0.9", "momentum: 9");
    let error = Experiment::from_text(text, Format::Yaml).unwrap_err();
    let problems = error.problems().iter();
    let found: Vec<_> = problems
        .map(|it| {
            (
                it.kind(),
                it.key().unwrap(),
                it.origin().unwrap().line().unwrap(),
            )
        })
        .collect();
    assert_eq!(
        found,
        [
            (
                ProblemKind::UnknownKey,
                "task.model.backbone.resnet.modle_id",
                11
            ),
            (ProblemKind::InvalidValue, "trainer.train_steps", 28),
            (
                ProblemKind::BrokenRule,
                "trainer.optimizer_config.optimizer.sgd.momentum",
                38
            ),
        ]
    );
}
