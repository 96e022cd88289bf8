//! The inputs from which each target starts.

use super::*;

/// A name, a target and its seeds.
type Seeded = (&'static str, fn(&[u8]), &'static [&'static [u8]]);

#[rustfmt::skip]
const TARGETS: [Seeded; 15] = [
    ("boards", boards, &[b"2 3\n0 1 6\n3 0 0\n", b"\xef\xbb\xbf1 2\r\n5 0\r\n", b"4 4\n0 2 0 0\n6 0 4 0\n0 0 0 1\n0 5 6 0"]),
    ("pairing", pairing, &[b"\na/1.in\na/1.out\nA/1.ANS\nin/2.txt\nout/2.txt\n3\n3.a\nI.4\nO.4", b"q*.txt|a*.txt\nq1.txt\na1.txt\nx/q.txt"]),
    ("comparers", comparers, &[b"\x001 2\n3|1 2 3\r\n", b"\x0c0.5 1e3 nan|0.50001 1000.0 NaN", b"\x1f\xff\xfe1\x00\n\x00|+1.0e-0", b"\x043 -4|Sum: $3...-4e0", b"\x023\n|Enter n: 3 \n\n"]),
    ("replies", replies, &[b"\x07\x00|points 0.5", b"\x2a\x03||said|||2.5", b"\x00\x000.25|translate:partial", b"\x2a\x04|||||1e9|1"]),
    ("names", names, &[
        b"name,id\nB Ann,1\n\"Kim, Ga\",2|Ann B_12_assignsubmission_file_main.py\nkimga_LATE_2_77_main-1.py\nmain - Ann B(1).py\nann (2).zip",
        b"|kimga_2_77_main.py\nkimga_2_78_main-1.py\nkimga_2_79_part.py",
        b"|T_ab_attempt_2027-03-01-10-15-42_a.py\nT_ab_attempt_2027-03-01-10-15-42.txt\nT_cd_attempt_2027-03-01-10-15-43_a.py",
        b"|T_a_b_attempt_2027-03-01-10-15-42_a.py\nT_a_b_attempt_2027-03-01-10-15-42.txt|Name: Ann B (a_b)",
        b"|12-34 - Ann B - Oct 10, 2027 1022 AM - a.py\n12-34 - Ann B- 9 Oct 2027 2201 - a.py\nindex.html",
        b"sep=;\nFirst name;Last name\na;b|a b - Title.c\n1.out",
    ]),
    ("packages", packages, &[
        b"type: scoring\nlimits: {memory: 64}|accepted: {score: 1 9}|grader_flags: min\nrange: 0 9|accept_score: 3|on_reject: continue",
        b"problem_format_version: 2025-09\ntype: scoring\nconstants: {n: 4}|'*': {secret/a: {required: [WA]}}||max_score: {{n}}|max_score: 96",
    ]),
    ("shrinker", shrinker, &[b"3\n1 2 3\n", b"2 3\nabc\ndef\n", b"2\n3\n1 2\n2 3\n2\n1 2\n", b"-5 007 99999999999999999999\n\n x"]),
    ("reports", reports, &[
        b"<testsuite><testcase classname='T' name='a&lt;'/><testcase name='b' status='notrun'><failure message='m'>m&#10;<![CDATA[x]]></failure></testcase></testsuite>",
        b"1..4\nok 1 - a\nnot ok 2 a # time=1\n# got 3\n  ---\n  b: 1\n  ...\nx=ok 3 c\\# # SKIP\nBail out! d",
        b"Score = -1.5e3,\r[DATA] n = 2\nfailed: 0|a.sh: line 2: b: not found\nwrong answer",
    ]),
    ("sheets", sheets, &[
        b"Identifier,Full name,Email,Status,Grade,Maximum Grade\nParticipant 1,Ann B,a@b.c,Sent - 2 days late,,\"10,0\"\nParticipant 2,bo,,,-,10",
        b"Student;ID;SIS User ID;Sums (12);Total (13)\nPoints Possible;;;1.000,5;(read only)\nB, Ann;41;7.0;EX;",
        b"name;points;comment;due;by;style\nAnn B;-2,5;late;2027/3/2 6:00 PM;me;3\nBO;1e2;;2027-03-01T18:00+09:00[Asia/Seoul]\nbo;+1",
        b"\xef\xbb\xbfBest\ncase;value;by\n01.txt;1.5;Jos\xe9\n\"a/02\";-3e2\n",
    ]),
    ("tars", tars, &[
        b"a/|0|5~a/b.c|3|0~int~c|0|1a/b.c~d|0|2/etc~../e|0|0|ustar\x0000~~",
        b"././@LongLink|4|L~a/bc~x|0|0~p|25|x~12 path=b.c\n9 size=1\n~q|1|0~z~~",
        b"s|1|S||00000001000\x0000000000001\x00|1001~x~~",
        b"in.tar|3000|0~a.c|0|0~~~~",
    ]),
    ("suites", suites, &[
        b"1.args\n-n 'a b'~1.out~1.rc\n3~1.err~1.desc\nadds~1.files/d/a.txt~1.after/b~2.in~2.ans",
        b"t/1.run\ncd t; ./a t/*.txt <t/1.in >tests-out/1.other; cat x~t/1.pre\necho~t/1.out~t/1.in~t/1.other~t/a.txt~t/d/b.c",
        b"1.run\n$PROGRAM tests/2.out tests/[ab]? tests/d~1.out~2.in~2.out~a1~d/x",
    ]),
    ("sources", sources, &[
        b"a.c\n#include \"b.h\"\n#if 0\n#endif\nvoid main(){f('\\n',\"d.txt\");}~b.h\nint f();~b.cpp\nnamespace n{int x=1;A::A(){}}/*R\"(*/~d.txt",
        b"p/A.java\npackage p;public class A{class B{static void main(String[] a){}}}~b.kt\n@file:JvmName(\"B\")\nfun main(){}\nobject C{@JvmStatic fun main()}",
        b"p/main.py\nfrom .b import c as d\nprint('x')~p/b.py\ndef c(): pass~p/__init__.py~i.js\nrequire('./j');`x`",
        b"a.go\npackage main\nfunc (t T) f(){}\nfunc main(){}~go.mod~main.rs\nmod b;fn main(){}~b.rs",
        b"// a\n/* b */#include<map>\r\n # include <set> // c \\\n#include <vector>\n",
        b"driver.c\nint f();int main(){f();}~a.c\nint f(){}\nint main(){}",
        b"Driver.java\nclass Driver{void main(){new A();}}~driver.py\nimport sums\nsums.f()~a.py\ndef f(): pass",
    ]),
    ("polygon", polygon, &[
        b"<p><judging input-file='a' output-file=''><testset name='tests'><time-limit>9</time-limit><memory-limit>99999999</memory-limit>\
          <test-count>2</test-count><input-path-pattern>t/%01d</input-path-pattern><answer-path-pattern>t/%d.a</answer-path-pattern>\
          <tests><test sample='true' group='a' points='1'/><test cmd='g &quot;1&quot;' from-file='2' group='b' points='2'/></tests>\
          <groups><group name='b' points='5' points-policy='complete-group'><dependencies><dependency group='a'/></dependencies></group></groups>\
          </testset></judging><files><resources><file path='files/g.cpp'><assets><asset name='solution'/></assets></file></resources>\
          <executables><executable><source path='files/g.cpp' type='cpp.g++17'/></executable></executables></files>\
          <assets><checker><source path='c.cpp'/></checker><validator><source path='v.cpp'/><testset><input-path-pattern>%d</input-path-pattern>\
          <tests><test verdict='valid'/></tests></testset></validator><solutions><solution tag='main'><source path='a.py'/>\
          <extra-tags><extra-tag group='a' tag='rejected'/></extra-tags></solution></solutions></assets></p>",
    ]),
    ("tasks", tasks, &[
        b"timelimit=2.0\ntests=[{name='e.in',number=1},{name='g.cpp',number=2}]\nsolutions=[{name='a.cpp',expect='WA',allow_tle=true}]\n\
          [params]\nN=5\nS='a'|{\"g_00.in\":\"ab\"}",
        br#"{"name":"a","type":"Batch","time_limit":1,"memory_limit":256}|@subtask samples
            manual m
            @testset t
            g 1 "2"
            @subtask s
            @include samples t
            copy manual/m|{"global_validators":["v.cpp {subtask}"],"subtasks":{"samples":{"score":0},"s":{"index":1,"score":9,"validators":["v"]}}}
            |{"a.cpp":{"verdict":"model_solution","except":{"s":"partially_correct"}}}"#,
    ]),
    ("settings", settings, &[
        b"param='k=1,2'\nfile_io='a:b'\ngenerator='a.py'\n[[generate]]\nname='s'\ncount=2\nargs='{seed} {number}'\n[strategies.a]\ncommand='a {k}'\n\
          [score]\nobjective='min'\nscorer='a.py'\nbest='b.csv'\n[limits]\ntime='1.5s'\nmemory='64MiB'",
        b"[assignment]\nopens=2027-03-01\ndue='2027/3/2 18:00'\nlate_penalty='10%'\nmark='best'\nweight=2\nsubmitted='programs'\n\
          [groups.a]\nmanual=true\npoints=5\n[groups.b]\ncases='{a,b}*'\npoints=1\n[check]\ncompare='numbers'\ntolerance=1e-6\nignore=['a+']",
        b"[program]\nlanguages=['c']\nbuild='make'\nbuild_time=9\nstart='./a b'\nok_exit=[10,20]\n[languages.c]\nrun='{build}/main a'",
    ]),
];

#[test]
fn every_target_holds_on_its_seeds_and_near_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, target, seeds) in TARGETS {
        for (index, seed) in seeds.iter().enumerate() {
            if let Some(folder) =
                std::env::var_os("WRITE_SEEDS").map(|corpus| std::path::Path::new(&corpus).join(name))
            {
                std::fs::create_dir_all(&folder)
                    .and_then(|()| std::fs::write(folder.join(index.to_string()), seed))
                    .unwrap();
            }
            target(seed);
            for _ in 0..30 {
                let mut near = seed.to_vec();
                near[random.usize(..seed.len())] = seed[random.usize(..seed.len())];
                target(&near);
            }
        }
    }
}
