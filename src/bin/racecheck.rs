fn main() -> std::process::ExitCode {
    tortoise_hare::cli::racecheck()
}
