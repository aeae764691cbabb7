"""What every task runs on: the JIT decorator, machine words, the runner and its limits."""
