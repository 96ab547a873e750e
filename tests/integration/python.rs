//! Python config files. `tests/outside` compares the language with CPython, and inheritance with mmengine.

use std::collections::BTreeMap;

use hyperconf::{Config, Format, Limits, ProblemKind, Result, Secret, Value};

use crate::support::*;

fn python<T: Config>(text: &str) -> Result<T> {
    T::from_text(text, Format::Python)
}

#[track_caller]
fn assert_means(text: &str, expected: &str) {
    assert_eq!(
        python::<Value>(text).unwrap().to_string(),
        yaml::<Value>(expected).unwrap().to_string()
    );
}

#[test]
fn the_config_is_the_files_variables() {
    assert_means("", "{}");
    assert_means(
        "'''Doc.'''\nimport os\nfrom a import b as c\n__x = 1\n_y = __x\nz = 1\ndel z\nos = 2",
        "{os: 2, _y: 1}",
    );
    assert_means(
        "a = (1, [2.0], {3, 1}, range(2), {1: None, 'k': True})",
        "a: [1, [2.0], [1, 3], [0, 1], {1: null, k: true}]",
    );
    assert_means(
        "a = [7 // -2, -7 % 3, 2 ** -1, round(2.5), 2 ** 100]",
        "a: [-4, 2, 0.5, 2, 1267650600228229401496703205376]",
    );
    assert_means(
        "a = []\nb = dict(x=a)\nfor i in range(2):\n\ta += [f'{i:02d}']",
        "{a: ['00', '01'], b: {x: ['00', '01']}, i: 1}",
    );
    // None of these is a directive in Python.
    let data =
        python::<Value>("a = '${b}'\nb = '???'\ndefaults = ['x']\nhydra = dict(c=1)").unwrap();
    assert_eq!(
        data.to_string(),
        r#"{a: "${b}", b: "???", defaults: [x], hydra: {c: 1}}"#
    );
}

#[test]
fn an_import_is_a_name_for_a_variant_or_a_string() {
    let imports = "import torch.optim as optim\nfrom torch.optim import AdamW as Fused\nfrom sizes import SIZE\n";
    let x = |value: &str| format!("{imports}x = {value}");
    assert_eq!(
        python::<One<Optimizer>>(&x("dict(type=optim.SGD, momentum=.5)"))
            .unwrap()
            .x,
        Optimizer::Sgd { momentum: 0.5 }
    );
    assert_eq!(
        python::<One<Optimizer>>(&x("Fused")).unwrap().x,
        Optimizer::AdamW { decay: 0.01 }
    );
    assert_eq!(python::<One<Size>>(&x("SIZE.AUTO")).unwrap().x, Size::Auto);
    assert_eq!(
        python::<One<Vec<String>>>(&x("[optim.SGD, Fused, float]"))
            .unwrap()
            .x,
        ["optim.SGD", "AdamW", "float"]
    );
    assert_eq!(
        python::<Value>(&x("optim.SGD")).unwrap()["x"]
            .extract::<Optimizer>()
            .unwrap(),
        Optimizer::Sgd { momentum: 0.9 }
    );
    refused(
        python::<One<Optimizer>>(&x("'optim.SGD'")),
        ProblemKind::InvalidValue,
        "x",
    );
    refused(
        python::<One<u32>>(&x("SIZE")),
        ProblemKind::InvalidValue,
        "x",
    );
}

#[test]
fn only_a_variable_that_serves_others_may_be_no_setting() {
    let helped = "per_gpu, gpus = 4, 8\nif gpus:\n  for n in [1]: eval = dict(batch=per_gpu * n)\ninner = eval\ninner['workers'] = 2";
    assert_eq!(
        python::<Train>(helped).unwrap().eval,
        Batching {
            batch: 4,
            workers: 2
        }
    );
    for idle in [
        "gpus = 8",
        "gpus = 8\nprint(gpus)\nassert gpus",
        "gpus = [1]\ngpus.append(len(gpus))\ngpus += gpus\ngpus[0] = 2",
    ] {
        refused(python::<Train>(idle), ProblemKind::UnknownKey, "gpus");
    }
    let slip = python::<Train>("stepz = 500\nwarmup_steps = stepz // 10");
    assert_says(slip.unwrap_err().to_string(), "did you mean `steps`?");

    let folder = Folder::with(&[
        (
            "base.py",
            "width = 64\nspare = 1\nmodel = dict(hidden=width)",
        ),
        ("reads.py", "_base_ = 'base.py'\nsteps = _base_.spare * 500"),
        ("in_vain.py", "_base_ = 'reads.py'\nwidth = 128"),
    ]);
    assert_eq!(
        Train::from_file(folder.path("reads.py"))
            .unwrap()
            .model
            .hidden,
        64
    );
    assert_says(
        refused(
            Train::from_file(folder.path("in_vain.py")),
            ProblemKind::UnknownKey,
            "width",
        ),
        "in_vain.py:2:1",
    );
}

#[test]
fn python_files_layer_with_all_others() {
    let folder = Folder::with(&[
        (
            "lib/.mim/configs/a.py",
            "x = dict(a=dict(type='A', b=dict(type='B')))",
        ),
        ("scoped.py", "_base_ = 'lib::a.py'"),
        ("first.json", r#"{"lr": 0.5, "weights": {"b": 2}}"#),
        ("second.yaml", "_base_: first.json\nsteps: 200"),
        (
            "third.py",
            "_base_ = ['second.yaml']\nweights = dict(_delete_=True, c=_base_.weights.b)",
        ),
        ("fourth.toml", "_base_ = 'third.py'\nname = 'run-${steps}'"),
        ("one.py", "_base_ = 'two.py'"),
        ("two.py", "_base_ = './one.py'"),
    ]);
    let train = Train::loader()
        .file(folder.path("fourth.toml"))
        .args(["steps=300"])
        .load()
        .unwrap();
    assert_eq!(
        (&*train.name, train.lr, &train.weights),
        ("run-300", 0.5, &BTreeMap::from([("c".to_owned(), 2.0)]))
    );
    assert_eq!(
        folder.relative(&train.origin("lr").unwrap().to_string()),
        "first.json:1:8"
    );
    assert_eq!(
        Value::from_file(folder.path("third.py")).unwrap()["weights"].to_string(),
        "{c: 2}"
    );
    assert_eq!(
        python::<Train>("weights = dict(_delete_=True)")
            .unwrap()
            .weights,
        BTreeMap::new()
    );

    let scoped = Value::loader().file(folder.path("scoped.py"));
    assert_says(
        refused(scoped.clone().load(), ProblemKind::Reference, ""),
        "--package lib=FOLDER",
    );
    assert_eq!(
        scoped
            .package("lib", folder.path("lib"))
            .load()
            .unwrap()
            .to_string(),
        "{x: {a: {type: A, b: {type: B}, _scope_: lib}}}"
    );
    assert_says(
        refused(
            Value::from_file(folder.path("one.py")),
            ProblemKind::Reference,
            "",
        ),
        "in a cycle",
    );
    refused(
        Train::default().save(folder.path("saved.py")),
        ProblemKind::Unsupported,
        "",
    );
}

#[test]
fn the_loader_decides_what_a_file_can_reach() {
    let text = "_base_ = 'other.py'\nroot = '{{$ROOT:/data}}'";
    let loader = || {
        Value::loader()
            .environment([("ROOT", r"C:\new 'x'")])
            .no_bases()
            .text(text, Format::Python)
    };
    assert_eq!(loader().load().unwrap()["root"], r"C:\new 'x'");
    assert_eq!(
        loader().no_references().load().unwrap().to_string(),
        r#"{_base_: other.py, root: "{{$ROOT:/data}}"}"#
    );

    let text =
        "import os\na = [os.getenv('SET', 1), os.environ.get('UNSET', 1), os.getenv('UNSET')]";
    let loader = Value::loader()
        .environment([("SET", "x")])
        .text(text, Format::Python);
    assert_eq!(
        loader.clone().load().unwrap().to_string(),
        "{a: [x, 1, null]}"
    );
    assert_says(
        loader.no_references().load().unwrap_err().to_string(),
        "switched off",
    );

    let error = python::<One<Secret<u32>>>("x = 'hunter2'").unwrap_err();
    assert!(!error.to_string().contains("hunter2"), "{error}");
}

#[test]
fn messages_point_into_the_file() {
    let mut transcript = Transcript::default();
    transcript.error(
        "typed",
        python::<Train>(
            "fast = 'very'\nlr = fast\nmodel = dict(\n    hiden=4,\n    heads=2 ** 40,\n)",
        ),
    );
    for text in [
        "def f(a):\n    return 1\nb = f()",
        "def f():\n    b = b + 1\nb = 1\nf()",
        "def f():\n    raise ValueError('no')\nf()",
        "with open('f') as f:\n    a = 1",
        "a = 1\nclass A: pass",
        "try:\n    import x\nexcept: pass",
        "with read_base():\n    from .a import *",
        "a = dict(b=lambda x: x)",
        "while True: pass",
        "from a import *",
        "import torch\na = torch.zeros(3)",
        "import torch\na = 2 * torch.pi",
        "import os\na = os.environ['A']",
        "a = open('f')",
        "a = true",
        "a = list({1, 2})",
        "a = zip([], [])",
        "a = {{_base_.b}} + 1",
        "a = {{_base_.b}}",
        "a = '{{_base_.b}}/c'",
        "a = '{{$NO_SUCH_VARIABLE:}}'",
        "a = dict(b=1)\na.b = 2",
        "a = dict(b=1, b=2)",
        "a = dict(depth=1)['detph']",
        "a = {1: 0, '1': 0}",
        "a = 1 / 0",
        "assert 1 > 2, f'{1} is small'",
        "a = f'{1 +}'",
        "a = 010",
        "a = dict(b=1\nc = 2",
        "a = [1 2]",
        "a = 'open",
        "a = “text”",
        "lr: 0.1",
        "a = 1\n  b = 2",
        "if 1:\n    a = 1\n\tb = 2",
    ] {
        transcript.error(&text.replace('\n', r"\n"), python::<Value>(text));
    }
    transcript.warnings(
        "a key twice",
        Value::loader()
            .text("a = {'b': 1, 'b': 2}", Format::Python)
            .load(),
    );
    insta::assert_snapshot!(transcript.0);
}

#[test]
fn steps_depth_and_memory_are_bounded() {
    let looped = |start: &str, step: &str| format!("a = {start}\nfor i in range(10**9): {step}");
    let nested =
        |open: &str, close: &str| format!("a = {}1{}", open.repeat(100_000), close.repeat(100_000));
    let bombs = [
        "a = 'a' * 10**12".to_owned(),
        "a = 9**9**9".to_owned(),
        "a = 1 << 200".to_owned(),
        "a = 170141183460469231731687303715884105727 + 1".to_owned(),
        "a = range(10**12)".to_owned(),
        "a = sum(range(10**12))".to_owned(),
        "a = [0] * 10**12".to_owned(),
        "a = f'{1:99999999999999999999999}'".to_owned(),
        "a = []\na.append(a)".to_owned(),
        "a = {}\na[0] = a\nb = a == a".to_owned(),
        "a = []\na.append(a)\nb = str(a)".to_owned(),
        "a = [1]\nfor b in a: a.append(b)".to_owned(),
        "a = [1]\nfor i in range(99): a = [a, a]".to_owned(),
        "a = ['a' * 10**6] * 10**5".to_owned(),
        "a = [1]\nfor i in range(999): a = zip(a)\na = list(a)".to_owned(),
        looped("'ab'", "a += a"),
        looped("[]", "a = [a]"),
        looped("0", "pass"),
        "def f(): return f()\nf()".to_owned(),
        "def f(n): return n and f(n - 1) + f(n - 1)\nf(30)".to_owned(),
        "f = lambda n: sorted([n], key=f)\nf(1)".to_owned(),
        nested("lambda: ", ""),
        nested("[", "]"),
        nested("-", ""),
        nested("2**", ""),
        nested("1 if 0 else ", ""),
        nested("dict(a=", ")"),
    ];
    for bomb in bombs {
        let loaded = Value::loader()
            .limits(Limits::default().steps(300_000))
            .text(&bomb, Format::Python)
            .load();
        refused(loaded.map(drop), ProblemKind::Limit, "");
    }
    assert_says(
        python::<Value>("for i in range(10**12): pass")
            .unwrap_err()
            .to_string(),
        "the limit of 10000000",
    );
}

#[test]
fn a_long_list_that_is_written_out_is_not_growth() {
    let text = format!("a = [{}]", "12345, ".repeat(330_000));
    let config = python::<Value>(&text).unwrap();
    assert_eq!(config["a"].as_list().unwrap().len(), 330_000);

    let small = Limits::default().growth_bytes(1 << 20);
    let loaded = Value::loader()
        .limits(small)
        .text(&text, Format::Python)
        .load();
    refused(loaded.map(drop), ProblemKind::Limit, "");
}

#[test]
fn the_deepest_file_fits_a_threads_stack() {
    let forms = [
        ("[", "]"),
        ("dict(a=", ")"),
        ("{0: ", "}"),
        ("[", " for i in [0]]"),
        ("max(0, ", " < 2 or 1)"),
        ("[1][", " * 0]"),
    ];
    for (open, close) in forms {
        let nested = move |depth| {
            python::<Value>(&format!(
                "a = {}1{}",
                open.repeat(depth),
                close.repeat(depth)
            ))
        };
        let outcomes = std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn(move || [nested(125).is_ok(), nested(129).is_ok()]);
        assert_eq!(outcomes.unwrap().join().unwrap(), [true, false], "{open}");
    }
    let (open, close) = ("dict(a=".repeat(120), ")".repeat(120));
    for body in [
        format!("{open}f(){close}"),
        "f()".into(),
        "max([1], key=lambda x: f())".into(),
        "[f() for i in [0]]".into(),
    ] {
        let endless = move || {
            refused(
                python::<Value>(&format!("def f(): return {body}\nf()")),
                ProblemKind::Limit,
                "",
            )
        };
        std::thread::Builder::new()
            .stack_size(2 << 20)
            .spawn(endless)
            .unwrap()
            .join()
            .unwrap();
    }
    assert_means(
        "def f(n): return n * f(n - 1) if n else 1\na = f(20)",
        "a: 2432902008176640000",
    );
    assert_means(&format!("a = 0{}", " + 1".repeat(50_000)), "a: 50000");
}

#[test]
fn a_child_changes_only_the_variable_that_it_names() {
    let folder = tempfile::tempdir().unwrap();
    let base = "a = dict(inner=dict(y=1))\nb = a\nc = [a]";
    let child = "_base_ = 'base.py'\nd = _base_.a\na = dict(inner=dict(y=2))";
    std::fs::write(folder.path().join("base.py"), base).unwrap();
    std::fs::write(folder.path().join("child.py"), child).unwrap();
    let config = Value::from_file(folder.path().join("child.py")).unwrap();
    let places = [&config["a"], &config["b"], &config["c"][0], &config["d"]];
    assert_eq!(
        places.map(|it| it["inner"]["y"].as_i64()),
        [2, 1, 1, 1].map(Some)
    );
}

#[test]
fn functions_and_namespaces_are_helpers() {
    assert_means(
        "def f(a, b=2, *c, d=0, **e): return [a, b, c, d, e]\nx = f(1, 2, 3, k=4)",
        "x: [1, 2, [3], 0, {k: 4}]",
    );
    assert_means(
        "x = [f() for f in [lambda: i for i in range(3)]]",
        "x: [2, 2, 2]",
    );
    assert_means(
        "a_set = [1]\nb_set = [2]\nc = sum((v for k, v in locals().items() if k.endswith('_set')), [])",
        "{a_set: [1], b_set: [2], c: [1, 2]}",
    );
    assert_means(
        "globals()[chr(ord('a') + 1)] = 1\n_a = 2\ndel globals()['_a']",
        "b: 1",
    );
    let train: Train =
        python("scale = 2\ndef scaled(x): return x * scale\nlr = scaled(0.25)").unwrap();
    assert_eq!(train.lr, 0.5);
}

#[test]
fn read_base_imports_from_other_configs() {
    let root = Folder::with(&[
        (
            "lib/configs/base.py",
            "from torch.nn import ReLU\nmodel = dict(act=ReLU, head=dict(a=1, b=2))\nsize = 1",
        ),
        ("own/small.py", "size = 2\nunused = 3"),
        (
            "own/a/main.py",
            "with read_base():\n    from lib.configs.base import *\n    from ..small import size as n\nmodel.merge(dict(head=dict(_delete_=True, c=ReLU)))",
        ),
        ("cycle.py", "with read_base():\n    from .cycle import *"),
    ]);
    let loader = Value::loader().file(root.path("own/a/main.py"));
    assert_says(
        loader.clone().load().unwrap_err().to_string(),
        "--package lib=FOLDER",
    );
    let loader = loader.package("lib", root.path("lib"));
    assert_eq!(
        loader.clone().load().unwrap().to_string(),
        "{model: {act: ReLU, head: {c: ReLU}}, size: 1, \"n\": 2}"
    );
    assert!(loader.clone().full_import_paths().load().unwrap()["model"]["act"] == "torch.nn.ReLU");
    assert!(loader.no_bases().load().is_err());
    assert_says(
        Value::from_file(root.path("cycle.py"))
            .unwrap_err()
            .to_string(),
        "in a cycle",
    );
}

#[test]
fn two_imports_of_one_name_stay_two_values() {
    let renamed =
        python::<Value>("from a import M\nfrom b import M as N, K as L\nx = [M, N, N.y, L]")
            .unwrap();
    assert_eq!(renamed["x"].to_string(), r#"[M, "N", M.y, K]"#);
    let rebound = python::<Value>("from a import M\nx = [M]\nfrom b import M\nx += [M]").unwrap();
    assert_eq!(rebound["x"].to_string(), "[a.M, b.M]");
}
