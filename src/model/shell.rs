//! Reads just enough of a line for `sh` to know what it names. It is no parser.

/// These signs mean nothing in a command that is run without a shell.
pub const OPERATORS: [&str; 5] = ["|", "&&", "||", "<", ">"];

/// Lists the words that stand where a command would.
pub fn commands(line: &str) -> impl Iterator<Item = &str> + Clone {
    let is_prefix = |word: &&str| {
        word.contains('=') || ["env", "exec", "time", "then", "do", "else", "{", "!"].contains(word)
    };
    line.split([';', '|', '&', '(', '`', '\n'])
        .filter_map(move |part| part.split_whitespace().find(|word| !is_prefix(word)))
}

/// Lists whatever could be a path. A quoted word may be one path, or a line for another shell.
pub fn words(line: &str) -> Vec<String> {
    let is_separator = |sign: char| sign.is_whitespace() || ";|&<>()=\"'`".contains(sign);
    let plain = line.split(is_separator).filter(|word| !word.is_empty()).map(str::to_owned);
    let quoted =
        shlex::split(line).unwrap_or_default().into_iter().filter(|word| word.contains(is_separator));
    plain.chain(quoted).collect()
}

/// Lists the files that the line's redirections read or write.
pub fn redirected(line: &str) -> impl Iterator<Item = &str> {
    let target = |rest| str::split_whitespace(rest).next()?.split([';', '|', '&', ')']).next();
    line.split(['<', '>']).skip(1).filter_map(target).map(|word| word.trim_matches(['"', '\'']))
}
