fn main() -> std::process::ExitCode {
    querent_runner::main()
}
