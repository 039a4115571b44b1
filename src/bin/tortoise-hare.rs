fn main() -> std::process::ExitCode {
    tortoise_hare::cli::tortoise_hare()
}
