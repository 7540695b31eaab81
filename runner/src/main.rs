fn main() -> std::process::ExitCode {
    querent_runner::cli::main()
}
