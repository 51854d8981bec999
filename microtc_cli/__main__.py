"""Lets `python -m microtc_cli` run the command."""

from microtc_cli.cli import main

if __name__ == "__main__":
    main(prog_name="microtc")
