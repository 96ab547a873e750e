//! `GpuIds`.

use hyperconf::ProblemKind;
use hyperconf::run::GpuIds;

use super::*;

#[test]
fn gpu_ids_are_set_on_a_child() {
    let mut command = Command::new("child");
    argument::<GpuIds>("2,0").unwrap().set_on(&mut command);
    let expected = ("CUDA_VISIBLE_DEVICES".as_ref(), Some("2,0".as_ref()));
    assert_eq!(command.get_envs().next(), Some(expected));
    assert_says(
        refused(scalar::<GpuIds>("[1, 1]"), ProblemKind::InvalidValue, "x"),
        "has the GPU 1 twice",
    );
}

#[test]
#[cfg(unix)]
fn gpu_ids_apply_to_the_program_by_one_exec() {
    let root = Folder::with(&[]);
    let child = start(&root, &["gpus=1,3"]).spawn().unwrap();
    let id = child.id();
    assert_eq!(
        printed(child.wait_with_output().unwrap()),
        format!("{id} sees None\n{id} sees Some(\"1,3\")")
    );
    let already = printed(
        start(&root, &["gpus=[]"])
            .env("CUDA_VISIBLE_DEVICES", "")
            .output()
            .unwrap(),
    );
    assert_eq!(already.lines().count(), 1);
    assert_says(
        complaint(start(&root, &["gpus=1", "-c", "-"]).stdin(Stdio::null())),
        "piped input",
    );
}
