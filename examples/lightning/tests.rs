use std::path::{Path, PathBuf};

use hyperconf::{Config, Loaded, Outcome, Result};

use crate::settings::{Accelerator, Batches, Data, Mode, Optimizer, Train};

fn train(arguments: &str) -> Result<Loaded<Train>> {
    let corpus = std::env::var_os("HYPERCONF_CORPUS").expect("HYPERCONF_CORPUS names the corpus");
    let file = PathBuf::from(corpus).join("lightning-hydra-template/configs/train.yaml");
    let loader = Train::loader().environment([("PROJECT_ROOT", "/project")]);
    match Train::cli()
        .loader(loader)
        .file(file)
        .try_parse(arguments.split(' '))?
    {
        Outcome::Run(train) => Ok(train),
        other => panic!("{other:?}"),
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_template_loads_unchanged() {
    let train = train("experiment=example trainer=gpu").unwrap();
    assert_eq!(
        (&train.trainer.accelerator, train.trainer.gradient_clip_val),
        (&Accelerator::Gpu, Some(0.5))
    );
    assert_eq!(
        train.model.optimizer,
        Optimizer::Adam {
            lr: 0.002,
            weight_decay: 0.0
        }
    );
    let Data::Mnist {
        data_dir,
        batch_size,
        train_val_test_split,
        ..
    } = &train.data;
    assert_eq!(
        (&**data_dir, *batch_size, train_val_test_split[0]),
        (Path::new("/project/data"), 64, 55_000)
    );
    assert!(
        train
            .paths
            .output_dir
            .starts_with("/project/logs/train/runs")
    );

    let checkpoint = train
        .callbacks
        .as_ref()
        .unwrap()
        .model_checkpoint
        .as_ref()
        .unwrap();
    assert_eq!(
        (&checkpoint.dirpath, &checkpoint.mode),
        (
            &Some(train.paths.output_dir.join("checkpoints")),
            &Mode::Max
        )
    );
    let wandb = train.logger.as_ref().unwrap().wandb.as_ref().unwrap();
    assert_eq!((&wandb.tags, &wandb.target.class), (&train.tags, &None));
    assert!(
        train
            .origin("data.batch_size")
            .unwrap()
            .file()
            .unwrap()
            .ends_with("experiment/example.yaml")
    );
    assert!(train.warnings().is_empty());
}

#[test]
#[ignore = "needs the corpus"]
fn the_corpus_templates_other_groups_load() {
    for arguments in [
        "logger=many_loggers trainer=ddp",
        "callbacks=none",
        "debug=fdr",
        "hparams_search=mnist_optuna hydra.mode=RUN",
    ] {
        train(arguments).unwrap();
    }
    // Hydra would start a search here, and not one run.
    assert!(train("hparams_search=mnist_optuna").is_err());
    assert_eq!(
        train("debug=overfit").unwrap().trainer.overfit_batches,
        Some(Batches::Count(3))
    );
    assert_eq!(
        train("debug=limit").unwrap().trainer.limit_train_batches,
        Some(Batches::Part(0.01))
    );
}

#[test]
#[ignore = "needs the corpus"]
fn a_typo_in_the_corpus_template_that_hydra_accepts_is_refused() {
    let error = train("experiment=example +trainer.max_epoch=3")
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("unknown key `trainer.max_epoch`")
            && error.contains("did you mean `max_epochs`?"),
        "{error}"
    );
}
