"""Tests of the commands, run by CTest."""
