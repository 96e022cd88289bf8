use crate::support::*;

const TASK: &str = r#"{
  "name": "sum",
  "type": "Batch",
  "time_limit": 1.5,
  "memory_limit": 256
}"#;
const SUBTASKS: &str = r#"{
  "global_validators": ["valid.c 99"],
  "subtasks": {
    "samples": {"index": 0, "score": 0},
    "small": {"index": 1, "score": 30, "validators": ["valid.c 9"]},
    "large": {"index": 2, "score": 70}
  }
}"#;
const SOLUTIONS: &str = r#"{
  "add.c": {"verdict": "model_solution"},
  "add.py": {"verdict": "correct"},
  "three.c": {"verdict": "incorrect", "except": {"small": "correct"}}
}"#;
const DATA: &str = "@subtask samples\nmanual 1.in\n\n# A comment.\n@subtask small\n@include samples\ngen 2 1\n@subtask large\n@include small\ngen 20 22\n";
/// This checker gives half for the sum with the wrong sign.
const CHECKER: &str = r#"long got = 0, want; fscanf(fopen(argv[2], "r"), "%ld", &want);
    fscanf(fopen(argv[3], "r"), "%ld", &got); puts(got == want ? "1" : got == -want ? "0.5" : "0");"#;

fn grader(body: &str) -> String {
    format!("long add(long, long);\n{}", c(body))
}

fn task() -> Scratch {
    let scratch = Scratch::new();
    scratch.files(&[
        ("sum/problem.json", TASK),
        ("sum/subtasks.json", SUBTASKS),
        ("sum/solutions.json", SOLUTIONS),
        ("sum/gen/data", DATA),
        ("sum/gen/manual/1.in", "1 2\n"),
        ("sum/gen/gen.c", &c(r#"printf("%s %s\n", argv[1], argv[2]);"#)),
        (
            "sum/validator/valid.c",
            &c(r#"long a, b; return scanf("%ld %ld", &a, &b) != 2 || a > atol(argv[1]);"#),
        ),
        ("sum/checker/checker.c", &c(CHECKER)),
        ("sum/grader/c/grader.c", &grader(&SUM.replace("a + b", "add(a, b)"))),
        ("sum/grader/py/grader.py", "from sum import add\nprint(add(*map(int, input().split())))\n"),
        ("sum/solution/add.c", "long add(long a, long b) { return a + b; }"),
        ("sum/solution/add.py", "def add(a, b): return a + b"),
        ("sum/solution/three.c", "long add(long a, long b) { return 3; }"),
        ("negative.c", "long add(long a, long b) { return a > 9 ? -a - b : a + b; }"),
    ]);
    scratch
}

#[test]
fn solutions_are_linked_with_their_graders_and_scored_by_subtask() {
    let scratch = task();
    let outcome = scratch.validate("sum");
    outcome.exits(0).marks("solution/add.c AC 100, solution/add.py AC 100, solution/three.c WA 30");
    assert_eq!(outcome.names(), ["0-01", "1-01", "2-01"]);
    scratch.write("class/ann.c", scratch.read("negative.c")).write("class/bo.rs", "fn main() {}");
    scratch.grade("class --cases sum").marks("ann PC 65, bo CE 0");

    scratch
        .edit("sum/solutions.json", "small", "large")
        .validate("sum")
        .exits(1)
        .says("only AC on large, and got WA\n");
    // The large subtask includes the small one, on which the solution must still be right.
    scratch.edit(
        "sum/solutions.json",
        r#""incorrect", "except": {"large": "correct"}"#,
        r#""correct", "except": {"large": "incorrect"}"#,
    );
    scratch.validate("sum").exits(0);
    scratch.edit("sum/gen/data", "gen 2 1", "gen 2 2").validate("sum").finds(&["unexpected-verdict 1-01"]);
    scratch.write("sum/solutions.json", SOLUTIONS.replace("incorrect", "protocol_violation"));
    scratch.edit("sum/gen/data", "gen 2 2", "gen 12 1").validate("sum").finds(&["invalid-input 1-01"]);
}

#[test]
fn a_manager_talks_through_named_pipes_or_the_standard_streams() {
    let scratch = task();
    let manager = r#"long a, b, sum = 0; FILE *from = fopen(argv[1], "r"), *to = fopen(argv[2], "w");
        scanf("%ld %ld", &a, &b); fprintf(to, "%ld %ld\n", a, b); fflush(to); fscanf(from, "%ld", &sum);
        puts(sum == a + b ? "1" : sum == -a - b ? "0.5" : "0");"#;
    scratch.edit("sum/problem.json", "Batch", "Communication").write("sum/grader/manager.c", c(manager));
    scratch.edit("sum/grader/c/grader.c", "**argv", "*argv[]").shell("rm -r sum/checker").exits(0);
    scratch.judge("sum -s negative.c").marks("negative.c PC 65");
    scratch.judge("sum --cmd true").gives("WA WA WA");

    let named = r#"long a, b; FILE *from = fopen(argv[1], "r"), *to = fopen(argv[2], "w"); puts("noise");
        fflush(stdout); fscanf(from, "%ld %ld", &a, &b); fprintf(to, "%ld\n", add(a, b));"#;
    scratch.write("sum/grader/c/grader.c", grader(named));
    scratch.judge("sum -s negative.c --sandbox").marks("negative.c PC 65");
}

#[test]
fn outputs_are_graded_and_the_model_need_not_be_the_best() {
    let scratch = task();
    scratch.edit("sum/problem.json", "Batch", "OutputOnly").write("sum/solution/add.c", c(SUM));
    scratch.write("sum/solutions.json", r#"{"add.c": {"verdict": "model_solution"}}"#);
    scratch.files(&[("class/ann/01.out", "3\n"), ("class/ann/02.out", "-3\n")]);
    scratch.grade("class --cases sum").gives("AC PC MISS").marks("ann PC 15");
    scratch.edit("sum/checker/checker.c", "got == want ? \"1\"", "got == want ? \"0.9\"");
    scratch.validate("sum").exits(0).marks("solution/add.c PC 90");
}

#[test]
fn other_kinds_of_task_and_malformed_ones_are_refused() {
    let scratch = task();
    for (file, old, new, cause) in [
        ("problem.json", "Batch", "TwoSteps", "does not judge TwoSteps tasks"),
        ("problem.json", r#""Batch""#, r#""Communication", "num_processes": 2"#, "num_processes is 2"),
        ("problem.json", "Batch", "Communication", "grader/manager.cpp"),
        ("problem.json", "1.5,", "1.5", "problem.json, line 5"),
        ("subtasks.json", "70", "-70", "subtasks.json, line 6"),
        ("subtasks.json", "valid.c 9\"", "vaild.c 9\"", "subtasks.json, line 5"),
        ("solutions.json", "small", "smal", "solutions.json, line 4"),
        ("gen/data", "@include small", "@include huge", "data, line 9"),
        (
            "gen/data",
            "gen 20 22",
            &("gen\n".repeat(500) + &"@include large\n".repeat(500)),
            "more than 200000",
        ),
        ("gen/data", "manual 1.in", "copy ../../negative.c", "leads out of the package"),
    ] {
        scratch.refuses(&format!("sum/{file}"), old, new, cause);
    }
}

#[test]
fn a_generator_reads_the_files_beside_it() {
    let scratch = task();
    scratch.write("sum/gen/listed.py", "print(open('lists/pairs.txt').read())").edit(
        "sum/gen/data",
        "gen 20 22",
        "listed",
    );
    for (pair, verdicts) in [("20 22", "AC AC WA"), ("0 3", "AC AC AC")] {
        scratch.write("sum/gen/lists/pairs.txt", pair).judge("sum --cmd 'echo 3'").gives(verdicts);
    }
}

#[test]
fn students_see_the_samples_unless_the_grader_has_secrets() {
    let scratch = task();
    scratch
        .write("sum/gen/manual/1.in", "1 2\npassword\n")
        .write("class/ann.c", "long add(long a, long b) { return 0; }");
    let shows_the_input = || {
        scratch.grade("class --cases sum --feedback pages").exits(0);
        scratch.read("pages/ann.html").contains("password")
    };
    assert!(shows_the_input());
    scratch.edit("sum/grader/c/grader.c", "long add", "// BEGIN SECRET\n// END SECRET\nlong add");
    assert!(!shows_the_input());
}
