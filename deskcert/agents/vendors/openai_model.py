"""`openai:MODEL`: OpenAI's computer tool, over the Responses API."""

import base64
import json
from functools import partial
from typing import Any, NoReturn

from openai import OpenAI
from openai.types.responses import Response

from deskcert.agents.vendors.action_player import ActionPlayer, Outcome, retold
from deskcert.agents.vendors.functions import INSTRUCTIONS
from deskcert.agents.vendors.gestures import UnsupportedError, navigate, wait
from deskcert.agents.vendors.screen import ScreenshotHistory, blank_png
from deskcert.agents.vendors.trial_channel import ContentFilterError, Fields, ModelError, TrialChannel

_CLICKS = {"left": "click", "right": "right_click", "wheel": "middle_click"}
_WAIT_S = 1


def play(trial: TrialChannel, model: str, retries: int) -> NoReturn:
    client, player, screenshots = OpenAI(max_retries=retries), ActionPlayer(trial), ScreenshotHistory()
    tools: list[Any] = [_computer_tool(model, player)]
    for f in player.functions.values():
        tools.append(
            {
                "type": "function",
                "name": f.name,
                "description": f.description,
                "parameters": f.schema,
                "strict": False,
            }
        )
    opening = [
        {"type": "input_text", "text": f"{trial.briefing()}\n{player.situation}"},
        _image({"type": "input_image", "detail": "auto"}, player.screen.png, screenshots),
    ]
    # The history is kept here and not by the vendor, so that screenshots and unapproved calls can leave it.
    history: list[Any] = [{"role": "user", "content": opening}]
    while True:
        player.begin_turn()
        screenshots.drop_old()
        reply = client.responses.create(
            model=model,
            instructions=INSTRUCTIONS,
            tools=tools,
            input=history,
            store=False,
            include=["reasoning.encrypted_content"],
            truncation="auto",
        )
        history += _turn(player, _items_in(reply, trial), screenshots)


def translate(player: ActionPlayer, action: Fields) -> list[Fields]:
    gestures, point, keys = player.gestures, player.screen.point, action.get("keys") or ()
    match action["type"]:
        case "click" if action.get("button") in ("back", "forward"):
            return navigate(action["button"])
        case "click":
            return gestures.click(
                _CLICKS[action.get("button", "left")], point(action["x"], action["y"]), keys
            )
        case "double_click":
            return gestures.click("double_click", point(action["x"], action["y"]), keys)
        case "move":
            return gestures.move(point(action["x"], action["y"]))
        case "drag":
            start, *_, end = (point(step["x"], step["y"]) for step in action["path"])
            return gestures.drag(start, end, keys)
        case "scroll":
            distance = point(action["scroll_x"], action["scroll_y"])
            return gestures.scroll(point(action["x"], action["y"]), *distance, keys)
        case "keypress":
            # Keys come in capitals, where "A" is the key and not the letter.
            return gestures.press(key.lower() if len(keys) == len(key) == 1 else key for key in keys)
        case "type":
            return [{"type": "type", "value": action["text"]}]
        case "wait":
            return wait(_WAIT_S)
        case "screenshot":
            return []
    raise UnsupportedError(f"there is no {action['type']} here")


def _computer_tool(model: str, player: ActionPlayer) -> Fields:
    if not model.startswith("computer-use-preview"):
        return {"type": "computer"}
    width, height = player.screen.shown_size
    where = "browser" if player.trial.seen.surface == "browser" else "linux"
    return {
        "type": "computer_use_preview",
        "display_width": width,
        "display_height": height,
        "environment": where,
    }


def _items_in(reply: Response, trial: TrialChannel) -> list[Fields]:
    if reply.usage:
        trial.count(reply.usage.input_tokens, reply.usage.output_tokens)
    cut_by = reply.incomplete_details and reply.incomplete_details.reason
    parts = [part for item in reply.output if item.type == "message" for part in item.content]
    if refusals := [part.refusal for part in parts if part.type == "refusal"]:
        raise ContentFilterError("refusal", " ".join(refusals))
    if cut_by == "content_filter":
        raise ContentFilterError(cut_by)
    if (error := reply.error) and "policy" in str(error.code):
        details = error.misalignment
        raise ContentFilterError(error.code, (details and details.detailed_explanation) or error.message)
    if reply.error or cut_by:
        raise ModelError(f"Its reply was cut short: {reply.error.message if reply.error else cut_by}")
    if not any(item.type in ("computer_call", "function_call") for item in reply.output):
        trial.finish(reply.output_text)
    return [item.to_dict() for item in reply.output]


def _turn(player: ActionPlayer, items: list[Fields], screenshots: ScreenshotHistory) -> list[Fields]:
    calls = [item for item in items if item["type"] in ("computer_call", "function_call")]
    played = [(call, _play(player, call)) for call in calls]
    if any(call.get("pending_safety_checks") and not outcome.approved for call, outcome in played):
        told = retold(
            [(call.get("name") or json.dumps(_actions_in(call)), outcome) for call, outcome in played]
        )
        return [{"role": "user", "content": f"{told}\n{player.situation}"}]
    # A computer call's output has no place for words, so the results follow it in a message.
    results = [outcome.text for call, outcome in played if call["type"] == "computer_call"]
    note = {"role": "user", "content": "\n".join([*results, player.situation])}
    return [*items, *(_output(player, call, outcome, screenshots) for call, outcome in played), note]


def _actions_in(call: Fields) -> list[Fields]:
    return call.get("actions") or [call.get("action") or {}]


def _play(player: ActionPlayer, call: Fields) -> Outcome:
    if call["type"] == "function_call":
        return player.play(
            lambda: player.function(call["name"], json.loads(call["arguments"]), player.screen.point)
        )
    checks = [check.get("message") or check.get("code") or check["id"] for check in _checks_of(call)]
    return player.play(partial(_batch, player, _actions_in(call)), " ".join(checks) or None)


def _batch(player: ActionPlayer, actions: list[Fields]) -> list[Fields]:
    return [step for action in actions for step in translate(player, action)] or player.look()


def _checks_of(call: Fields) -> list[Fields]:
    return call.get("pending_safety_checks") or []


def _output(player: ActionPlayer, call: Fields, outcome: Outcome, screenshots: ScreenshotHistory) -> Fields:
    if call["type"] == "function_call":
        return {"type": "function_call_output", "call_id": call["call_id"], "output": outcome.text}
    screenshot = _image({"type": "computer_screenshot"}, player.screen.png, screenshots)
    output = {"type": "computer_call_output", "call_id": call["call_id"], "output": screenshot}
    return {**output, "acknowledged_safety_checks": _checks_of(call)} if outcome.approved else output


def _image(part: Fields, png: bytes, screenshots: ScreenshotHistory) -> Fields:
    """An output must have an image, so an old one gives way to a tiny blank."""
    part["image_url"] = _data_url(png)
    screenshots.add(lambda: part.update(image_url=_data_url(blank_png())))
    return part


def _data_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()
