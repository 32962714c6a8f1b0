"""`python -m whyfor`, which is how `accelerate launch -m whyfor` starts it."""

from whyfor.cli.main import main

main()
