from hookline.testing import Hooks


def test_a_deploy_is_blocked_however_it_is_spelled(hooks: Hooks) -> None:
    outcome = hooks.bash("cd deploy && sudo kubectl -n shop apply -f app.yaml")
    assert outcome.decision == "block"
    assert "Monday" in outcome.model


def test_talking_about_a_deploy_is_fine(hooks: Hooks) -> None:
    assert hooks.bash("git commit -m 'Explain kubectl apply'").decision == "pass"


def test_the_user_is_told_on_the_third_try(hooks: Hooks) -> None:
    told = ["keeps trying" in hooks.bash("helm upgrade shop .").person for _ in range(3)]
    assert told == [False, False, True]
