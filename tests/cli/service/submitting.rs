use super::harness::*;
use crate::support::*;

fn submit(scratch: &Scratch, api: &Api, arguments: &str) -> Outcome {
    let mut command = scratch.command(DOCKET);
    Outcome::of(
        command
            .env("DOCKET_TOKEN", api.token())
            .args(["submit", "--server", &api.url])
            .args(words(arguments)),
    )
}

#[test]
fn programs_folders_and_outputs_are_submitted_from_a_terminal() {
    let scratch = Scratch::sums();
    scratch
        .case("secret/1", "2 2\n", "4\n")
        .write("right.py", SUM_PY)
        .write("wr\"ong.py", "print(4)")
        .write("bad.py", "print(");
    scratch.write("config.toml", "[groups.open]\ncases = '1'\npoints = 30\n[groups.final]\ncases = 'secret/*'\npoints = 70\nhidden = true");
    scratch
        .write("work/main.py", "import part")
        .write("work/part.py", SUM_PY)
        .write("work/.git/big", "x".repeat(99_999));
    scratch
        .zip("outputs.zip", "add('1.out', '3'); add('secret/1.out', '4')")
        .write("broken.zip", "PK")
        .write("essay.pdf", "%PDF");
    let server = scratch.serve("--upload-limit 2KiB");
    let ann = server.student("ann");
    for file in ["right.py", "work", "outputs.zip"] {
        submit(&scratch, &ann, file).exits(0).prints("AC (accepted): 100/100");
    }
    insta::assert_snapshot!(submit(&scratch, &ann, r#"'wr"ong.py'"#).exits(1).out);
    submit(&scratch, &ann, "bad.py").exits(1).prints("SyntaxError").prints("CE (did not compile): 0/100");
    submit(&scratch, &ann, "broken.zip").exits(1).prints("CE");
    submit(&scratch, &ann, "essay.pdf").exits(1).prints("only essay.pdf");
    assert_eq!(submit(&scratch, &server, "right.py --name bo --json -").exits(0).report()["name"], "bo");
    submit(&scratch, &ann, "right.py --no-wait").exits(0).prints("as number 9");

    submit(&scratch, &ann, "work/.git/big").exits(2).says("larger than 2KiB");
    submit(&scratch, &ann, "absent.py").exits(2).says("cannot submit absent.py");
    submit(&scratch, &ann, "right.py --name bo").exits(2).says("only for ann");
    submit(&scratch, &server.with(Some("wrong")), "right.py").exits(2).says("missing, wrong or revoked");
    submit(&scratch, &Api::new(format!("http://{}", own_address())), "right.py")
        .exits(2)
        .says("cannot reach");
    scratch.shell("DOCKET_TOKEN= $DOCKET submit right.py").exits(2).says("there is no token");
}

#[test]
fn a_submitter_waits_out_a_restart() {
    let (scratch, address) = (Scratch::sums(), own_address());
    scratch.write("a.py", slow(1.0));
    let server = scratch.serve(&format!("--listen {address}"));
    let api = server.api.clone();
    std::thread::scope(|scope| {
        let submitter = scope.spawn(|| submit(&scratch, &api, "a.py --name ann"));
        eventually(|| (api.get("/api/submissions/1").status == 200).then_some(()));
        drop(server);
        let server = scratch.serve(&format!("--listen {address}"));
        submitter.join().unwrap().exits(0);
        assert_eq!(server.all().len(), 1);
    });
}

#[test]
fn outputs_can_be_refused() {
    let scratch = Scratch::sums();
    let server = scratch.serve("--submitted programs");
    assert_eq!(server.verdict(server.submit("ann", "1.out", "3").id()), "MISS");
}
