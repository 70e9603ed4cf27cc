from config.phrases import say
from gateway.cli.running import Exit, Shell, action


@action()
async def check(shell: Shell, *, as_json: bool) -> Exit:
    """A wrong configuration never gets here: loading it has refused it."""
    configuration, console = shell.configuration, shell.console
    file, secrets = configuration.file and str(configuration.file), configuration.secrets.names_set()
    if as_json:
        warnings = [each.render() for each in configuration.warnings]
        console.json(
            {
                "ok": True,
                "file": file,
                "home": str(configuration.home),
                "secrets": secrets,
                "warnings": warnings,
            }
        )
        return Exit.DONE
    console.say(say("cli.config_valid", file=file) if file else say("cli.config_defaults"))
    console.say(say("cli.config_home", home=str(configuration.home)))
    console.say(
        say("cli.config_secrets", names=", ".join(secrets)) if secrets else say("cli.config_no_secrets")
    )
    for route in configuration.settings.routes:
        console.say(
            say("cli.config_route", name=route.name, to=str(route.to), events=", ".join(route.events))
        )
    for warning in configuration.warnings:
        console.remark(warning)
    return Exit.DONE
