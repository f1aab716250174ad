"""`anthropic:MODEL`: Claude's computer tool, over the Messages API."""

import base64
import re
from functools import partial
from typing import Any, NoReturn

from anthropic import Anthropic
from anthropic.types import Message, ToolUseBlock

from deskcert.agents.vendors.action_player import ActionPlayer
from deskcert.agents.vendors.functions import INSTRUCTIONS
from deskcert.agents.vendors.gestures import CLICKS, UnsupportedError, keys_of, wait
from deskcert.agents.vendors.screen import ScreenshotHistory
from deskcert.agents.vendors.trial_channel import ContentFilterError, Fields, ModelError, TrialChannel

_MOST_TOKENS = 8192
_NOTCH_PIXELS = 100
_MOST_REPEATS = 100
# Models from before the toolset have a single tool, behind a beta header.
_SINGLE_TOOLS = {
    r"opus-4-[567]|sonnet-4-6": ("computer_20251124", "computer-use-2025-11-24"),
    r"-3-7-|(opus|sonnet|haiku)-4-([015]|\d{8})\b": ("computer_20250124", "computer-use-2025-01-24"),
}


def play(trial: TrialChannel, model: str, retries: int) -> NoReturn:
    client, player, screenshots = Anthropic(max_retries=retries), ActionPlayer(trial), ScreenshotHistory()
    computer, headers = computer_tool(model, player.screen.shown_size)
    tools: list[Any] = [
        computer,
        *(
            {"name": f.name, "description": f.description, "input_schema": f.schema}
            for f in player.functions.values()
        ),
    ]
    opening = [_text(f"{trial.briefing()}\n{player.situation}"), _image(player.screen.png, screenshots)]
    messages: list[Any] = [{"role": "user", "content": opening}]
    while True:
        player.begin_turn()
        if screenshots.drop_old():
            _drop_thinking(messages)
        reply = client.messages.create(
            model=model,
            max_tokens=_MOST_TOKENS,
            system=INSTRUCTIONS,
            tools=tools,
            messages=messages,
            extra_headers=headers,
        )
        calls = _calls_in(reply, trial)
        messages.append({"role": "assistant", "content": [block.to_dict() for block in reply.content]})
        results = [_answer(player, call, screenshots, last=call is calls[-1]) for call in calls]
        messages.append({"role": "user", "content": results})


def computer_tool(model: str, size: tuple[int, int]) -> tuple[Fields, dict[str, str]]:
    for models, (kind, beta) in _SINGLE_TOOLS.items():
        if re.search(models, model):
            tool = {
                "type": kind,
                "name": "computer",
                "display_width_px": size[0],
                "display_height_px": size[1],
            }
            return tool, {"anthropic-beta": beta}
    return {"type": "computer_toolset_20260801", "configs": {"hold_key": {"enabled": False}}}, {}


def translate(player: ActionPlayer, name: str, given: Fields) -> list[Fields]:
    gestures, point = player.gestures, player.screen.point
    at = point(*given["coordinate"]) if given.get("coordinate") else None
    # The single tool has called a click's held keys both `key` and `text`.
    keys = keys_of(given.get("text") or given.get("key"))
    match name:
        case _ if name in CLICKS:
            return gestures.click(name, at, keys)
        case "left_click_drag":
            return gestures.drag(point(*given["start_coordinate"]), point(*given["coordinate"]), keys)
        case "mouse_move":
            return gestures.move(point(*given["coordinate"]))
        case "left_mouse_down":
            return gestures.button_down(at)
        case "left_mouse_up":
            return gestures.button_up(at)
        case "scroll":
            pixels = given["scroll_amount"] * _NOTCH_PIXELS
            at = at or (gestures.pointer if any(gestures.pointer) else None)
            return gestures.scroll_towards(at, given["scroll_direction"], pixels, keys)
        case "type":
            return [{"type": "type", "value": given["text"]}]
        case "key":
            return gestures.press(keys) * min(int(given.get("repeat") or 1), _MOST_REPEATS)
        case "wait":
            return wait(given["duration"])
        case "screenshot":
            return player.look()
        case "zoom":
            player.screen.zoomed(given["region"])
            return []
        case "cursor_position":
            return []
    raise UnsupportedError(f"there is no {name} here")


def _calls_in(reply: Message, trial: TrialChannel) -> list[ToolUseBlock]:
    usage = reply.usage
    cached = (usage.cache_read_input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
    trial.count(usage.input_tokens + cached, usage.output_tokens)
    said = "\n".join(block.text for block in reply.content if block.type == "text")
    calls = [block for block in reply.content if block.type == "tool_use"]
    if reply.stop_reason == "refusal":
        details = reply.stop_details
        category, explanation = (details.category, details.explanation) if details else (None, None)
        raise ContentFilterError(category or "refusal", explanation or said)
    if reply.stop_reason not in ("tool_use", "end_turn"):
        raise ModelError(f"Its reply was cut short: {reply.stop_reason}.")
    return calls or trial.finish(said)


def _answer(
    player: ActionPlayer, call: ToolUseBlock, screenshots: ScreenshotHistory, *, last: bool
) -> Fields:
    given: Fields = call.input
    name = str(given.get("action")) if call.name == "computer" else call.name
    if call.toolset_name or call.name == "computer":
        outcome = player.play(partial(translate, player, name, given))
    else:
        outcome = player.play(partial(player.function, name, given, player.screen.point))
    content = [_text(f"{outcome.text}\n{player.situation}" if last else outcome.text)]
    # The API takes only text in an error.
    if outcome.ok and name == "cursor_position":
        content = [_text("X={}, Y={}".format(*player.screen.shown(player.gestures.pointer)))]
    elif outcome.ok and name == "zoom":
        content.append(_image(player.screen.zoomed(given["region"]), screenshots))
    elif outcome.ok and (last or name == "screenshot"):
        content.append(_image(player.screen.png, screenshots))
    result = {"type": "tool_result", "tool_use_id": call.id, "content": content, "is_error": not outcome.ok}
    return {**result, "toolset_name": call.toolset_name} if call.toolset_name else result


def _text(text: str) -> Fields:
    return {"type": "text", "text": text}


def _image(png: bytes, screenshots: ScreenshotHistory) -> Fields:
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png).decode()}
    block: Fields = {"type": "image", "source": source}

    def remove() -> None:
        block.clear()
        block.update(_text("(An old screenshot was removed.)"))

    screenshots.add(remove)
    return block


def _drop_thinking(messages: list[Fields]) -> None:
    """A thinking block is bound to all that came before it, and the API rejects it once that has changed."""
    for message in messages:
        message["content"] = [block for block in message["content"] if "thinking" not in block["type"]]
