//! The points of a sweep, and their checking.

use hyperconf::sweep::Sweep;
use hyperconf::{Config, Limits, Outcome, ProblemKind, Result, Secret, Value};

use crate::support::*;

fn overrides<T: Config>(sweep: Sweep) -> Vec<String> {
    sweep
        .points(T::loader())
        .unwrap()
        .map(|point| point.unwrap().overrides().join(" "))
        .collect()
}

fn values(axis: &str) -> Vec<Value> {
    let points = Sweep::from_args([format!("+x={axis}")])
        .points(Value::loader())
        .unwrap();
    points.map(|point| point.unwrap()["x"].clone()).collect()
}

fn printed<T: Config>(arguments: &str) -> Result<String> {
    match T::cli().try_parse(arguments.split(' '))? {
        Outcome::Print(text) => Ok(text),
        _ => panic!("{arguments} asks for a run"),
    }
}

#[test]
fn axes_have_hydras_spellings() {
    for (axis, expected) in [
        ("1e-3,1e-4", "[0.001, 0.0001]"),
        ("choice(a, 'b,c', null)", "[a, 'b,c', null]"),
        ("[1,2],[3,4]", "[[1, 2], [3, 4]]"),
        ("{a:1,b:2},{}", "[{a: 1, b: 2}, {}]"),
        ("[1,2]", "[[1, 2]]"),
        ("'range(3)'", "[range(3)]"),
        ("${oc.select:y,1},2", "[1, 2]"),
        ("range(3)", "[0, 1, 2]"),
        ("range(5,0,-2)", "[5, 3, 1]"),
        ("range(1, step=4, stop=1_0)", "[1, 5, 9]"),
        ("range(0,0.9,0.3)", "[0.0, 0.3, 0.6]"),
        ("range(-1e-5,2e-5,1e-5)", "[-1.0e-5, 0.0, 1.0e-5]"),
    ] {
        assert_eq!(
            Value::from(values(axis)),
            yaml::<Value>(expected).unwrap(),
            "{axis}"
        );
    }
}

#[test]
fn the_last_axis_changes_fastest_and_zipped_ones_together() {
    let sweep = Sweep::from_args([
        "--lr",
        "0.1,0.2",
        "name=fixed",
        "optimizer=glob(*,exclude=adam_?)",
        "--eval.batch=1,2",
    ]);
    assert_eq!(
        overrides::<Train>(sweep.clone())[..3],
        [
            "lr=0.1 optimizer=adam eval.batch=1",
            "lr=0.1 optimizer=adam eval.batch=2",
            "lr=0.1 optimizer=sgd eval.batch=1"
        ]
    );
    let zipped = sweep
        .zip(["lr", "eval.batch"])
        .points(Train::loader())
        .unwrap()
        .map(|it| it.unwrap().into_inner());
    let found = Vec::from_iter(zipped.map(|it| {
        (
            it.lr,
            it.eval.batch,
            it.optimizer == Optimizer::default(),
            it.name == "fixed",
        )
    }));
    assert_eq!(
        found,
        [
            (0.1, 1, true, true),
            (0.1, 1, false, true),
            (0.2, 2, true, true),
            (0.2, 2, false, true)
        ]
    );
}

#[test]
fn config_groups_are_swept_from_files_that_are_read_once() {
    let folder = Folder::with(&[
        ("train.yaml", "defaults: [{model: small}]\nsteps: 200"),
        ("model/small.yaml", "hidden: 8"),
        ("model/large.yaml", "hidden: 64"),
        ("model/debug.yaml", "hiden: 1"),
    ]);
    let sweep = Sweep::from_args(["model=glob(*,exclude=[debug])", "lr=0.1,0.2"]);
    let points = sweep
        .points(Train::loader().file(folder.path("train.yaml")))
        .unwrap();
    folder.write("train.yaml", "steps: 300");
    folder.write("model/large.yaml", "hidden: 128");
    assert_eq!(
        Vec::from_iter(points.map(|it| it.map(|it| (it.model.hidden, it.steps)).unwrap())),
        [(64, 200), (64, 200), (8, 200), (8, 200)]
    );
}

#[test]
fn samples_are_seeded_and_spread_over_their_intervals() {
    let axes = [
        "+u=interval(-1,1)",
        "+log=log_uniform(1e-6,1e-2)",
        "+whole=int(tag(log,interval(1,4)))",
    ];
    let draws = |key: &str, count, seed| {
        let points = Sweep::from_args(axes)
            .samples(count, seed)
            .points(Value::loader())
            .unwrap();
        Vec::from_iter(points.map(|it| it.unwrap()[key].as_f64().unwrap()))
    };
    for (key, low, middle, high) in [
        ("u", -1.0, 0.0, 1.0),
        ("log", 1e-6, 1e-4, 1e-2),
        ("whole", 1.0, 2.0, 5.0),
    ] {
        let all = draws(key, 1000, 7);
        assert!(all.iter().all(|it| (low..high).contains(it)), "{key}");
        assert!(
            (380..550).contains(&all.iter().filter(|&&it| it < middle).count()),
            "{key}"
        );
        assert_eq!(draws(key, 20, 7), all[..20]);
        assert_ne!(draws(key, 20, 8), all[..20]);
    }
    assert!(draws("whole", 100, 7).contains(&4.0));
    // From Python: int.from_bytes(sha256(b"0 0 x").digest()[:8]) >> 11, over 2 ** 53.
    let crossed =
        overrides::<Value>(Sweep::from_args(["+a=1,2", "+x=interval(0,1)"]).samples(1, 0));
    assert_eq!(
        crossed,
        ["a=1 x=0.8246299518304834", "a=2 x=0.8246299518304834"]
    );
}

#[test]
fn a_sweep_is_kept_in_a_file() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/formats/sweep-file-v1.yaml");
    let points = Vec::from_iter(
        Sweep::from_file(file)
            .unwrap()
            .points(Train::loader())
            .unwrap()
            .map(Result::unwrap),
    );
    assert_eq!(points.len(), 4);
    assert_eq!(
        (&*points[3].name, &points[3].model.dims[..], points[3].steps),
        ("run-500", &[3, 4][..], 500)
    );
    let folder = Folder::with(&[("names.yaml", "axes: {name: [1.10, no, 'a,b', it's]}")]);
    let named = Sweep::from_file(folder.path("names.yaml"))
        .unwrap()
        .points(Train::loader())
        .unwrap();
    assert_eq!(
        Vec::from_iter(named.map(|it| it.unwrap().name.clone())),
        ["1.10", "no", "a,b", "it's"]
    );
    let replaced = Train::cli().try_parse([
        "--sweep",
        file,
        "--check",
        "lr=0.1",
        "--samples",
        "1",
        "clip=interval(0,1)",
    ]);
    assert_says(format!("{:?}", replaced.unwrap()), "valid: 2 points");
}

#[test]
fn an_escaped_comma_is_part_of_one_value() {
    for (axis, expected) in [
        (r"0\,1,2\,3", &["0,1", "2,3"][..]),
        (r"a\,b", &["a,b"]),
        (r"choice(a\,\ b, it's\,c)", &["a, b", "it's,c"]),
        (r"'90s\,modern", &["'90s,modern"]),
        (r"a\\,b", &[r"a\", "b"]),
        (r"'a\,b',c", &[r"a\,b", "c"]),
        (r#""'90s",modern,'80s"#, &["'90s", "modern", "'80s"]),
        ("a[", &["a["]),
    ] {
        let sweep = Sweep::from_args([format!("name={axis}")]);
        let points = sweep.points(Train::loader()).unwrap();
        assert!(points.warnings().is_empty());
        let names = Vec::from_iter(points.map(|it| it.unwrap().name.clone()));
        assert_eq!(names, expected, "{axis}");
    }
    assert_eq!(values(r"1\,2,3"), [Value::from("1,2"), Value::from(3)]);
}

#[test]
fn apostrophes_and_brackets_in_ordinary_values_are_not_refused() {
    for (axis, points) in [
        ("it's,its", 2),
        ("(1,2),(3,4)", 2),
        ("smile:)", 1),
        ("smile:),b", 2),
        ("'90s", 1),
        ("'a' + f(1,2)", 1),
        ("'yes, no' she said", 1),
    ] {
        let sweep = Sweep::from_args([format!("name={axis}")]);
        let found = sweep.points(Train::loader()).map(|it| it.len());
        assert_eq!(found.map_err(|it| it.to_string()), Ok(points), "{axis}");
    }
}

#[test]
fn an_open_quote_or_bracket_does_not_swallow_values_in_silence() {
    for axis in [
        "'90s,modern",
        "'90s,'80s",
        "'90s,it's",
        "\"a,b",
        "a[,b",
        "a,b{,c",
        "(a,b",
        "choice('a,b)",
        "range(5",
    ] {
        let points = Sweep::from_args([format!("name={axis}")]).points(Train::loader());
        assert_says(refused(points, ProblemKind::Syntax, ""), "is not closed");
    }
}

#[test]
fn a_comma_in_a_secret_makes_no_sweep() {
    let mut points = Sweep::from_args(["x=a,b(c)"])
        .points(One::<Secret<String>>::loader())
        .unwrap();
    assert_eq!(
        (
            points.len(),
            points.next().unwrap().unwrap().x.expose().as_str()
        ),
        (1, "a,b(c)")
    );
}

#[test]
fn a_sweep_past_the_limit_is_refused_before_any_load() {
    let missing_file = || Train::loader().file("no such file");
    let huge = Sweep::from_args(["steps=range(1e30)", "lr=range(1e30)"]);
    refused(huge.points(missing_file()), ProblemKind::Limit, "");
    assert_says(
        refused(
            Sweep::from_args(["steps=range(100001)"]).points(missing_file()),
            ProblemKind::Limit,
            "",
        ),
        "100001 points",
    );
    refused(
        Sweep::from_args(["steps=1,2"]).points(missing_file().limits(Limits::default().points(1))),
        ProblemKind::Limit,
        "",
    );
}

#[test]
fn a_dry_run_prints_the_points() {
    let table = printed::<Train>(
        "-m lr=1e-3,1e-4 steps=50,1000 name='中',b --zip lr,name --skip-broken --dry-run",
    );
    assert_eq!(
        table.unwrap(),
        "point  lr    steps  name\n0      1e-3  1000   '中'\n1      1e-4  1000   b\n2 points, and 2 skipped for breaking a rule\n"
    );
}

#[test]
fn a_key_named_like_a_flag_stays_the_programs() {
    #[derive(Config, Debug)]
    struct Job {
        gpus: u32,
    }
    assert_eq!(
        printed::<Job>("--gpus 2 --print-config").unwrap(),
        "gpus: 2\n"
    );
    assert_says(
        printed::<Job>("-m --gpus 2").unwrap_err().to_string(),
        "`--sweep-gpus` for the flag",
    );
    assert_says(
        printed::<Job>("-m gpus=1,2 --sweep-gpus 0,1 --check").unwrap(),
        "2 points",
    );
}

#[test]
fn each_mistake_is_one_message() {
    let mut transcript = Transcript::default();
    for arguments in [
        "-m model.hiden=range(8,100) lr=0.1,0.2",
        "-m steps=range(1000,99,-1) warmup_steps=101",
        "-m lr=0.1,fast,slow optimizer=adam,sgd optimizer.momentum=0.5",
        "-m steps=1,2 --skip-broken",
        "-m lr=0.1, steps=rnage(3) name=sort(b,1) clip=range(0,1,0) optimizer=glob(x*)",
        "-m lr=0.1,0.2 lr=0.3",
        "-m steps=range(5,1)",
        "-m lr=0.1,0.2 steps=100,200,300 --zip lr,steps",
        "-m lr=0.1,0.2 --zip lr,step",
        "-m lr=interval(0,1)",
        "-m lr=log_uniform(0,1) --samples 2",
        "-m lr=0.1,0.2 --samples 2",
        "-m --jobs 3 --gpus 0,1",
        "-m --slurm.partition gpu",
        "-m --launcher slurm --slurm.time 60 --slurm.memory 16 --slurm.partition=$(x) --slurm.trottle 2",
        "-m --print-config",
        "--dry-run",
        "--resume-sweep nowhere",
        "--run-point nowhere",
        "-m lr=0.1,0.2",
    ] {
        transcript.error(arguments, printed::<Train>(arguments));
    }
    insta::assert_snapshot!(transcript.0);
}

#[test]
fn hydras_settings_for_sweeps_never_pass_in_silence() {
    let sweep = |text: &str, axis: &str| {
        Sweep::from_args([axis]).points(Train::loader().text(text, hyperconf::Format::Yaml))
    };
    for text in [
        "hydra: {sweeper: {params: {steps: '500,600'}}}",
        "# @package hydra.sweeper\nparams: {steps: '500,600'}",
        "defaults: [override hydra/sweeper: optuna]",
    ] {
        assert_says(
            sweep(text, "lr=0.1,0.2").err().unwrap().to_string(),
            "sweeper` is not supported",
        );
        // One run ignores them in Hydra too.
        assert!(
            layered::<Train>(&[text], &[])
                .unwrap()
                .warnings()
                .is_empty()
        );
    }
    assert!(sweep("", "hydra.sweeper.params.steps=500,600").is_err());
    for text in [
        "hydra: {sweep: {dir: out}}",
        "hydra: {launcher: {nodes: 2}}",
        "defaults: [override hydra/launcher: submitit_slurm]",
    ] {
        assert_says(
            sweep(text, "lr=0.1,0.2").unwrap().warnings()[0].to_string(),
            "has no effect",
        );
    }
    let basic = "{defaults: [override hydra/sweeper: basic], hydra: {mode: MULTIRUN, sweeper: {params: {}}}}";
    assert!(sweep("", "hydra/sweeper=basic").is_ok());
    assert!(sweep(basic, "lr=0.1,0.2").unwrap().warnings().is_empty());
}

#[test]
fn a_groups_options_may_build_on_the_primary_file() {
    let option = |lr| format!("# @package _global_\n_base_: ../base.yaml\nlr: {lr}");
    let root = Folder::with(&[
        ("base.yaml", "lr: 1\nsteps: 5"),
        ("exp/a.yaml", &option(2)),
        ("exp/b.yaml", &option(3)),
    ]);
    let points = Sweep::from_args(["+exp=glob(*)"])
        .points(Value::loader().file(root.path("base.yaml")))
        .unwrap();
    let configs = Vec::from_iter(points.map(|it| it.unwrap().to_string()));
    assert_eq!(configs, ["{lr: 2, steps: 5}", "{lr: 3, steps: 5}"]);

    root.write("exp/c.yaml", "_base_: ../base.yaml\nlr: 4");
    let load = || {
        Value::loader()
            .file(root.path("base.yaml"))
            .args(["+exp=c"])
            .load()
    };
    assert_eq!(
        load().unwrap().to_string(),
        "{lr: 1, steps: 5, exp: {lr: 4, steps: 5}}"
    );
    root.write("base.yaml", "_base_: exp/c.yaml");
    assert_says(load().unwrap_err().to_string(), "in a cycle");
}

#[test]
fn casts_sort_shuffle_and_tags_are_hydras() {
    let values = |axis: &str| {
        let points = Sweep::from_args([format!("+x={axis}")]).points(Value::loader());
        points.map(|points| Vec::from_iter(points.map(|it| it.unwrap()["x"].to_string())).join(" "))
    };
    for (axis, expected) in [
        ("int(range(0.5,3))", "0 1 2"),
        ("float(range(2))", "0.0 1.0"),
        ("int(choice(1.9,'2',true))", "1 2 1"),
        ("str(1,true)", r#""1" "true""#),
        ("bool(0,'True')", "false true"),
        ("int([1.5,2.5])", "[1, 2]"),
        ("int(1.5),3", "1 3"),
        ("sort(10,9,1e-1)", "0.1 9 10"),
        ("sort(sweep=range(3),reverse=true)", "2 1 0"),
        ("sort([b,a])", "[a, b]"),
        ("tag(a,b,choice(1,2))", "1 2"),
        ("sort(shuffle(range(4)))", "0 1 2 3"),
    ] {
        assert_eq!(values(axis).unwrap(), expected, "{axis}");
    }
    assert_ne!(
        values("shuffle(range(9))").unwrap(),
        values("range(9)").unwrap()
    );
    for axis in [
        "int(a,b)",
        "sort(1,a)",
        "sort(interval(0,1))",
        "shuffle(range(1e12))",
        "tag(a)",
    ] {
        assert!(values(axis).is_err(), "{axis}");
    }
}
