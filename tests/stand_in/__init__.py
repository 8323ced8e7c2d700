"""A stand-in for the register, its portal and the Rada, on loopback. By hand: `python -m tests.stand_in --help`."""
