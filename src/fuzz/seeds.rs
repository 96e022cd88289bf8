//! The inputs from which each target starts.

use super::*;

/// A name, a target and its seeds.
type Seeded = (&'static str, fn(&[u8]), &'static [&'static [u8]]);

#[rustfmt::skip]
const TARGETS: [Seeded; 7] = [
    ("boards", boards, &[b"2 3\n0 1 6\n3 0 0\n", b"\xef\xbb\xbf1 2\r\n5 0\r\n", b"4 4\n0 2 0 0\n6 0 4 0\n0 0 0 1\n0 5 6 0"]),
    ("pairing", pairing, &[b"\na/1.in\na/1.out\nA/1.ANS\nin/2.txt\nout/2.txt\n3\n3.a\nI.4\nO.4", b"q*.txt|a*.txt\nq1.txt\na1.txt\nx/q.txt"]),
    ("comparers", comparers, &[b"\x001 2\n3|1 2 3\r\n", b"\x0c0.5 1e3 nan|0.50001 1000.0 NaN", b"\x1f\xff\xfe1\x00\n\x00|+1.0e-0"]),
    ("replies", replies, &[b"\x07\x00|points 0.5", b"\x2a\x03||said|||2.5", b"\x00\x000.25|translate:partial", b"\x2a\x04|||||1e9|1"]),
    ("names", names, &[
        b"name,id\nB Ann,1\n\"Kim, Ga\",2|Ann B_12_assignsubmission_file_main.py\nkimga_LATE_2_77_main-1.py\nmain - Ann B(1).py\nann (2).zip",
        b"|kimga_2_77_main.py\nkimga_2_78_main-1.py\nkimga_2_79_part.py",
        b"|T_ab_attempt_2027-03-01-10-15-42_a.py\nT_ab_attempt_2027-03-01-10-15-42.txt\nT_cd_attempt_2027-03-01-10-15-43_a.py",
        b"sep=;\nFirst name;Last name\na;b|a b - Title.c\n1.out",
    ]),
    ("packages", packages, &[
        b"type: scoring\nlimits: {memory: 64}|accepted: {score: 1 9}|grader_flags: min\nrange: 0 9|accept_score: 3|on_reject: continue",
        b"problem_format_version: 2025-09\ntype: scoring\nconstants: {n: 4}|'*': {secret/a: {required: [WA]}}||max_score: {{n}}|max_score: 96",
    ]),
    ("shrinker", shrinker, &[b"3\n1 2 3\n", b"2 3\nabc\ndef\n", b"2\n3\n1 2\n2 3\n2\n1 2\n", b"-5 007 99999999999999999999\n\n x"]),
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
