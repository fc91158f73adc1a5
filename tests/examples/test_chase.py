from rondo_launch import evaluate


def test_the_chasers_catch_an_evader_that_stands_still():
    def still(readings):
        return 0 * readings["last_command"]

    assert evaluate("pursuit", policy="chase.py:chase", opponent=still, episodes=20)["win_rate"] > 0.8
