"""The tests on a Windows Python, under Wine."""
