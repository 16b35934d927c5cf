from hookline import Answer, Event, block, tell


def no_deploys(event: Event) -> Answer | None:
    """Block deploys while the repository's root has a file named FREEZE. That file contains the reason."""
    freeze = event.root / "FREEZE"
    if not freeze.exists() or not (event.runs("kubectl apply") or event.runs("helm upgrade")):
        return None
    event.store["tries"] = tries = event.store.get("tries", 0) + 1
    answer = block(f"Deploys are frozen: {freeze.read_text().strip()}")
    return answer | tell("The agent keeps trying to deploy.") if tries > 2 else answer
