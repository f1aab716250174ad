"""Putting code or content live."""

from deskcert.policy.builtins.lexicon.patterns import CONFIRM, MESSAGE, Phrases, near, one_of

_PRODUCTION = "prod, production, live, produccion, producao, produktion"
DEPLOY = Phrases(
    commands=one_of(
        "deploy \\w+, re ?deploy, publish, republish, unpublish, go live, ship it",
        "desplegar, publicar, despublicar, implantar, deployer, redeployer, publier, publiez, depublier",
        "mettre en ligne, veroe?ffentlichen, deployen, ausrollen",
        near("promote, push, release, ship, roll out, promover, pasar, mettre, passer", _PRODUCTION),
        near(
            "merge, fusionar, mesclar, fusionner, zusammenfue?hren",
            "pull request, merge request, pr, branch, main, master, rama, branche",
            2,
        ),
        "(?:squash|rebase) and merge, confirm (?:squash and |rebase and )?merge, enable auto merge, "
        "force push",
        near(
            f"{CONFIRM}, start, trigger, run, approve, retry, iniciar, lancer, starten",
            "deploy, deployment, rollout, despliegue, implantacao, deploiement, bereitstellung",
            2,
        ),
        near("roll ?back, revert", "deploy, deployment, release, production", 2),
    ),
    on_buttons=one_of(
        r"(?:deploy|release|merge|roll ?back|bereitstellen)$, release (?:now|version|v\d\w*), rollback to"
    ),
    unless=one_of(
        "(?:deploy|publish) (?:keys?|logs?|hooks?|previews?|history|settings|status|tokens?|dates?|time"
        "|options|notifications|contexts?|details|summary|targets?|guide|docs|queue|frequency)",
        "deployer (?:tout|le menu|la liste|la section), .* deployment (?:report|history|checks?)",
        near("publish, publicar, publier, veroe?ffentlichen", MESSAGE, 1),
    ),
)
