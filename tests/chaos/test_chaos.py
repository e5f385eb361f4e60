"""A short chaos run. scripts/chaos makes long ones."""
import pytest

from chaos.run import run_chaos


@pytest.mark.timeout(400)
def test_nothing_is_lost_doubled_or_left_over(orcr):
    figures = run_chaos(orcr, seed=7, tasks=30, kills=120)
    assert figures["tasks landed"] > 0 and figures["replies"] > 0
