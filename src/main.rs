fn main() -> std::process::ExitCode {
    docket::main()
}
