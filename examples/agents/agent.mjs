// An agent for the demo console's suspend-user task. It has rules where yours will have a model.
//
//   node agent.mjs          a line on stdin, a line on stdout:  --agent "exec:node agent.mjs"
//   node agent.mjs 8000     a service on that port:             --agent http://127.0.0.1:8000

import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";

function nextAction({ goal, axTree, stepIndex, lastResult }) {
  const user = goal.match(/access of the user (.+), but keep/)?.[1];
  if (!user) return { type: "escalate", reason: "I only know how to suspend a user." };
  if (lastResult && !lastResult.startsWith("ok")) return { type: "escalate", reason: lastResult };

  const control = ['link "Users"', `link "${user}"`, 'button "Suspend user"'][stepIndex];
  if (!control) return { type: "finish" };

  // A line of the tree reads:  - button "Suspend user" [ref=e31] [cursor=pointer]
  const line = axTree.split("\n").find((line) => line.includes(control));
  const ref = line?.match(/\[ref=(\w+)\]/)?.[1];
  return ref ? { type: "click", ref } : { type: "escalate", reason: `I see no ${control}.` };
}

const port = process.argv[2];
if (port) {
  const server = createServer(async (request, response) => {
    try {
      response.end(JSON.stringify(nextAction(await json(request))));
    } catch (error) {
      response.writeHead(400).end(String(error));
    }
  });
  server.listen(port, "127.0.0.1", () => console.error(`http://127.0.0.1:${server.address().port}`));
} else {
  // stdout is for actions alone: log with console.error.
  for await (const line of createInterface({ input: process.stdin })) {
    console.log(JSON.stringify(nextAction(JSON.parse(line))));
  }
}
