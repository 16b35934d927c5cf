// Written by `hookline init`. Changes are lost.
// This plugin passes OpenCode's events to hookline's launcher, and applies the answers. It decides nothing.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

const { launcher, shellFiles } = SETTINGS;
// `opencode run` has no screen for messages, and exits when the turn ends.
const unattended = process.argv.includes("run");

function launch(event, payload) {
  return new Promise((resolve, reject) => {
    const cwd = existsSync(payload.directory) ? payload.directory : "/";
    const options = { cwd, env: { ...process.env, LC_ALL: "C" }, maxBuffer: Infinity };
    const done = (error, stdout, stderr) => (error ? reject(stderr || error) : resolve(stdout));
    const child = execFile(launcher, ["opencode", event, process.env.LC_ALL ?? ""], options, done);
    child.stdin.on("error", () => {}); // A launcher that is switched off does not read its input.
    child.stdin.end(JSON.stringify(payload));
  });
}

export const Hookline = async ({ client, directory }) => {
  const sessions = new Map();
  let servers = [];

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { id, running: new Set() });
    return sessions.get(id);
  }

  // The session's id, and then the id of each session above it.
  async function lineage(id) {
    const known = session(id);
    known.info ??= (await client.session.get({ path: { id } })).data;
    if (!known.info) return [];
    return [id, ...(known.info.parentID ? await lineage(known.info.parentID) : [])];
  }

  function show(message) {
    if (unattended) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning", duration: 20000 } }).catch(() => {});
  }

  async function send(event, id, fields) {
    if (!existsSync(launcher)) return {};
    let answer;
    try {
      const payload = { directory, unattended, servers, session: id, lineage: await lineage(id), ...fields };
      answer = JSON.parse((await launch(event, payload)) || "{}");
    } catch (error) {
      answer = { message: `hookline could not run, so its guard and rules are off: ${error}` };
    }
    if (answer.message) show(answer.message);
    return answer;
  }

  // OpenCode does not wait for its `event` hook. So the session's next hook waits, to keep the events in order.
  function inOrder(known, work) {
    known.earlier = Promise.resolve(known.earlier).then(work).catch((error) => show(`hookline: ${error}`));
  }

  async function idle(known, turn) {
    const { prompt } = await send("session.idle", known.id, { turn, prompt: known.prompt });
    if (!prompt) return;
    // Without the agent and the model, a session in plan mode would go on with the right to edit.
    const { agent, model } = known.prompt.message;
    const parts = [{ type: "text", text: prompt, synthetic: true }];
    const body = { agent, model, variant: model?.variant, parts };
    await client.session.promptAsync({ path: { id: known.id }, body });
  }

  const events = {
    "message.updated"(known, { info }) {
      if (known.turn && info.role === "assistant") known.turn.finish = info.finish;
    },
    "session.error"(known, { error }) {
      if (known.turn) known.turn.error = error?.name;
    },
    "message.part.updated"(known, { part }) {
      // A tool that throws gets no `after` hook. A call that was blocked shows here too, but it never ran.
      if (part.state?.status !== "error" || !known.running.delete(part.callID)) return;
      inOrder(known, () => send("tool.error", known.id, { part }));
    },
    "permission.asked"(known) {
      inOrder(known, () => send("permission.asked", known.id));
    },
    "session.idle"(known) {
      const { turn } = known;
      known.turn = undefined;
      if (turn) inOrder(known, () => idle(known, turn));
    },
  };

  return {
    async config(settings) {
      servers = Object.keys(settings.mcp ?? {});
    },

    async event({ event: { type, properties } }) {
      if (sessions.has(properties?.sessionID)) events[type]?.(session(properties.sessionID), properties);
    },

    async "chat.message"(input, output) {
      const known = session(input.sessionID);
      await known.earlier;
      // A resumed session has no event of its own, so a session starts with its first prompt.
      known.start ??= await send("session.start", known.id);
      const { block, context } = await send("chat.message", known.id, { input, output });
      if (block) throw new Error(block);
      known.prompt = { message: output.message, parts: output.parts.map(({ synthetic }) => ({ synthetic })) };
      known.turn = {};
      if (!context) return;
      // Parts are sorted by id, so this one follows the prompt.
      const id = `${output.parts.at(-1)?.id ?? `prt_${output.message.id}`}h`;
      const messageID = output.message.id;
      output.parts.push({ id, sessionID: known.id, messageID, type: "text", text: context, synthetic: true });
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const context = sessions.get(sessionID)?.start?.context;
      if (context) system.push(context);
    },

    async "experimental.text.complete"({ sessionID }, { text }) {
      const { turn } = session(sessionID);
      if (turn) turn.reply = text;
    },

    async "tool.execute.before"(input, output) {
      const known = session(input.sessionID);
      await known.earlier;
      const { block } = await send("tool.execute.before", known.id, { input, output });
      if (block) throw new Error(block);
      known.running.add(input.callID);
    },

    async "shell.env"({ callID }, { env }) {
      // A terminal that the user opens has no call.
      if (!callID || !Object.values(shellFiles).every(existsSync)) return;
      for (const [name, path] of Object.entries(shellFiles)) {
        env[`HOOKLINE_${name}`] = env[name] ?? process.env[name] ?? "";
        env[name] = path;
      }
    },

    async "tool.execute.after"(input, output) {
      const { running, id } = session(input.sessionID);
      running.delete(input.callID);
      const { result, context } = await send("tool.execute.after", id, { input, output });
      if (!output) return;
      Object.assign(output, result);
      if (!context) return;
      if (Array.isArray(output.content)) output.content.push({ type: "text", text: context });
      else output.output += `\n\n${context}`;
    },

    async dispose() {
      for (const known of [...sessions.values()].filter(({ start }) => start)) {
        // Under `opencode run`, the last turn's stop rules are still running.
        if (unattended) await known.earlier;
        await send("session.end", known.id);
      }
    },
  };
};
