//! Inputs that once crashed or hung the program, made small. `fuzz/run` and the property tests find them.

use crate::support::batch::{Batch, alone, new_errors};

/// `text` is checked, each of its fixes removes its finding, and `--fix` is done in one run.
#[track_caller]
fn assert_settles(text: &str) {
    let batch = Batch::of([alone(text)]);
    let before = batch.check().remove(0);
    for (found, fixed) in before.iter().filter_map(|found| Some((found, found.fixed_alone(text)?))) {
        let after = Batch::of([alone(&fixed)]).check().remove(0);
        let [was, is] = [&before, &after].map(|all| all.iter().filter(|it| it.rule == found.rule).count());
        assert!(is < was, "the fix leaves {}:\n{fixed}", found.rule);
    }
    let after = batch.run(&["--fix", "--unsafe-fixes"]).remove(0);
    assert_eq!(new_errors(&before, &after), crate::common::NONE);
    let fixed = batch.read();
    batch.run(&["--fix", "--unsafe-fixes"]);
    assert_eq!(batch.read(), fixed);
}

fn storing_in(field: &str) -> String {
    format!(
        "class A extends Unknown {{
  def run(sc: SparkContext, other: Holder): Unit = {{
    {field} = sc.broadcast(1)
  }}
}}
"
    )
}

#[test]
fn a_field_that_is_named_like_a_method_of_spark() {
    assert_settles(&storing_in("other.offset"));
}

#[test]
fn a_field_of_the_context() {
    assert_settles(&storing_in("sc.shared"));
}

#[test]
fn a_field_with_a_capital_assigned_inside_a_definition() {
    assert_settles(&storing_in("val done = slots[Int] = Table"));
}

#[test]
fn a_release_in_one_arm_and_a_throw_in_another() {
    assert_settles(
        "object A {
  def run(sc: SparkContext, n: Int): Unit = {
    var b = sc.broadcast(1)
    n match {
      case 0 =>
        val old = b
        b = sc.broadcast(2)
        old.destroy()
      case _ =>
        if (n > 5) throw new IllegalStateException()
        b.destroy()
        b = sc.broadcast(3)
    }
    b.destroy()
  }
}
",
    );
}

#[test]
fn a_stray_backquote_in_a_name_beside_an_accent() {
    assert_settles(
        "class Größe {
  var w`x: Broadcast[Int] = _
  def run(sc: SparkContext): Unit = println(sc.broadcast(1).value)
}
",
    );
}
