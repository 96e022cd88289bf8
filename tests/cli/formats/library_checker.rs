use crate::support::*;

const INFO: &str = r#"title = "Sum"
timelimit = 2.0

[[tests]]
name = "example.in"
number = 1
[[tests]]
name = "random.cpp"
number = 2

[[solutions]]
name = "three.cpp"
expect = "WA"

[params]
MOST = 40
"#;
const HASHES: &str = r#"import hashlib, json
texts = {'example_00': ('1 2', '3'), 'random_00': ('40 0', '40'), 'random_01': ('40 1', '41')}
hashes = {f'{name}.{end}': hashlib.sha256(f'{text}\n'.encode()).hexdigest()
          for name, pair in texts.items() for end, text in zip(['in', 'out'], pair)}
json.dump(hashes, open('sum/hash.json', 'w'))
"#;

fn cpp(body: &str) -> String {
    format!("#include \"shared.h\"\n#include \"../params.h\"\nint main(int argc, char **argv) {{ {body} }}\n")
}

fn package() -> Scratch {
    let scratch = Scratch::new();
    let beside = |body| cpp(body).replace("../", "");
    let checker = r#"long got, want; fscanf(fopen(argv[3], "r"), "%ld", &want);
        return fscanf(fopen(argv[2], "r"), "%ld", &got) != 1 || got != want;"#;
    scratch.files(&[
        ("common/shared.h", "#include <stdio.h>\n"),
        ("sum/info.toml", INFO),
        ("sum/gen/example_00.in", "1 2\n"),
        ("sum/gen/random.cpp", &cpp(r#"printf("%lld %s\n", MOST, argv[1]);"#)),
        ("sum/verifier.cpp", &beside(r#"long a, b; return scanf("%ld %ld", &a, &b) != 2 || a > MOST;"#)),
        ("sum/checker.cpp", &beside(checker)),
        ("sum/sol/correct.cpp", &cpp(SUM)),
        ("sum/sol/three.cpp", &cpp(r#"puts("3");"#)),
    ]);
    Outcome::of(scratch.command("python3").args(["-c", HASHES])).exits(0);
    scratch
}

#[test]
fn cases_are_made_from_the_parameters_and_solutions_get_their_verdicts() {
    let scratch = package();
    let outcome = scratch.validate("sum");
    outcome.finds(&[]).marks("sol/correct.cpp AC 100, sol/three.cpp WA 33.333333333333336");
    assert_eq!(outcome.names(), ["example_00", "random_00", "random_01"]);
    assert!(!scratch.path("sum/params.h").exists() && !scratch.path("sum/in").exists());
    scratch.edit("sum/info.toml", r#""WA""#, r#""RE""#).validate("sum").exits(1).says("unexpected-verdict");
    scratch.docket("stress sum/sol/three.cpp --cases sum --count 3").exits(1);
}

#[test]
fn a_case_that_does_not_match_its_hash_is_not_judged() {
    let scratch = package();
    scratch.edit("sum/sol/correct.cpp", "a + b", "a + b + (b == 1)");
    scratch.judge("sum").gives("AC AC JE").exits(2).says("hash.json");
    scratch.edit("sum/info.toml", "40", "39").validate("sum").exits(1).says("random_00").says("hash.json");
}

#[test]
fn a_malformed_problem_is_refused_with_its_line() {
    let scratch = package();
    for (old, new, cause) in [
        ("number = 2", "number = 'two'", "info.toml, line 9"),
        ("number = 2", "number = 1_000_000_000_000", "more than 100000 cases"),
        ("number = 1", "number = 2", "example_01.in"),
        ("random.cpp", "../../common/shared.h", "leads out of the package"),
        (r#""WA""#, r#""PE""#, "info.toml, line 13"),
        ("40", "[40]", "info.toml, line 16"),
    ] {
        scratch.refuses("sum/info.toml", old, new, cause);
    }
}

#[test]
fn shared_headers_come_with_a_zip_and_never_through_a_link() {
    let scratch = package();
    scratch
        .shell("python3 -m zipfile -c sum.zip sum common; mv common private; ln -s ../private sum/common")
        .exits(0);
    scratch.judge("sum.zip --cmd 'echo 3'").gives("AC WA WA");
    scratch.docket("run sum --cmd 'echo 3'").exits(2).says("shared.h");
}
