from rondo_launch import evaluate


def test_two_robots_move_the_box_and_one_cannot():
    two, one = (
        evaluate("push_box.py:PushBox", policy="push_box.py:shove", episodes=12)["win_rate"],
        evaluate("push_box.py:PushBox", policy="scripted", episodes=12, settings={"teams": [1, 0]})["game_score"],
    )
    assert two >= 0.5 and one < 0.3


def test_keepers_hold_the_ball_longer_than_robots_that_stand():
    held, stood = (
        evaluate("keep_away.py:KeepAway", policy=each, episodes=20)["mean_seconds"]
        for each in ("keep_away.py:keepers", "none")
    )
    assert held > stood + 2


def test_climbers_find_the_leak_by_smell():
    assert evaluate("gas_leak.py:GasLeak", policy="gas_leak.py:Climbers", episodes=20)["win_rate"] > 0.6
