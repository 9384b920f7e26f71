/// On Linux it also serves tree-sitter's C code, which spends much of a short run allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    broadcast_lint::run()
}
