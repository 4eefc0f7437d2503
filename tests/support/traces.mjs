// One agent run in a scratch folder's project, written down as each agent would write it.
import { execFileSync } from 'node:child_process';

const SESSION = 'f3b0c8d2-7a41-4e6b-9c55-0d1e2f3a4b5c';
const AGENT = 'a7c1e9';

/** A report as a run must put it in its answer. */
export const reportBlock = (marker, report) => `<!-- ${marker} -->\n\`\`\`json\n${JSON.stringify({ schemaVersion: 1, ...report })}\n\`\`\`\n<!-- /${marker} -->`;
export const nativeBlock = (report) => reportBlock('i3-sop-native-execution-report', { failedAttempts: [], inputChecks: [], gates: [], ...report });

/** Its reads return what the files hold, and its commands and writes really happen. A subclass writes the events. */
class Recording {
  events = [];
  #ids = 0;

  /** `cwd` is where the trace says that the run took place. */
  constructor(scratch, files = {}, cwd = scratch.path('project')) {
    Object.assign(this, { scratch, cwd, root: scratch.path('project') });
    for (const [path, text] of Object.entries(files)) this.put(path, text);
    this.begin();
  }

  nextId() { return `id_${this.#ids += 1}`; }

  emit(...events) {
    this.events.push(...events);
    return this;
  }

  /** Changes a file without the trace knowing. */
  put(path, text) {
    this.scratch.write(`project/${path}`, text);
    return this;
  }

  /** Reads lines `from` to `to`, or all of the file. */
  read(path, from = 1, to = undefined) {
    const all = this.scratch.read('project', path).replace(/\n$/, '').split('\n');
    this.onRead(path, all.slice(from - 1, to), from, all.length);
    return this;
  }

  write(path, text) {
    this.put(path, text).onWrite(path, text);
    return this;
  }

  /** Runs a command that succeeds. */
  run(command) {
    return this.shell(command, execFileSync('sh', ['-c', command], { cwd: this.root, encoding: 'utf8' }));
  }

  text() { return this.events.map((event) => `${JSON.stringify(event)}\n`).join(''); }

  /** The text so far, which is then forgotten. */
  drain() {
    const text = this.text();
    this.events = [];
    return text;
  }

  /** Writes the trace, and returns its path. */
  save(text = this.text()) { return this.scratch.write(`traces/${SESSION}.jsonl`, text); }

  /** Has `work` done by a sub-agent whose events go to the file `name`. */
  inOwnFile(name, work) {
    const outer = this.events;
    this.events = [];
    this.begin();
    work(this);
    this.scratch.write(`traces/${name}`, this.answer('Reported.').text());
    this.events = outer;
  }
}

const numbered = (lines, from, prefix) => lines.map((line, index) => prefix(from + index) + line).join('\n');

/** The tools that Claude Code and CodeBuddy both have. */
class WithClaudeTools extends Recording {
  onWrite(path, content) { this.tool('Write', { file_path: `${this.cwd}/${path}`, content }, 'Written.'); }

  refuse(command) { return this.tool('Bash', { command }, 'Error: Permission to use Bash has been denied.', { isError: true }); }

  search(hits) { return this.tool('Grep', { pattern: '.', output_mode: 'content' }, hits.map((hit) => hit.join(':')).join('\n')); }
}

export class ClaudeStream extends WithClaudeTools {
  static format = 'claude-code-stream';
  parent = null;

  begin() { this.emit({ type: 'system', subtype: 'init', cwd: this.cwd, session_id: SESSION, claude_code_version: '2.1.0' }); }

  message(type, content, details) {
    return this.emit({ type, message: { id: this.nextId(), content }, parent_tool_use_id: this.parent, tool_use_result: details });
  }

  call(name, input) {
    const id = this.nextId();
    this.message('assistant', [{ type: 'tool_use', id, name, input }]);
    return id;
  }

  result(id, content, { isError, details } = {}) {
    return this.message('user', [{ type: 'tool_result', tool_use_id: id, content, is_error: isError }], details);
  }

  tool(name, input, text, options) { return this.result(this.call(name, input), text, options); }

  onRead(path, lines, from, total) {
    const shown = from + lines.length > total ? [...lines, ''] : lines;
    const details = { file: { totalLines: total + 1 } };
    this.tool('Read', { file_path: `${this.cwd}/${path}` }, numbered(shown, from, (number) => `${number}\t`), { details });
  }

  shell(command, output, code = 0) {
    return this.tool('Bash', { command }, (code === 0 ? output : `Exit code ${code}\n${output}`).trim(), { isError: code !== 0 });
  }

  delegate(work) {
    const id = this.call('Agent', { prompt: 'Look around.' });
    this.parent = id;
    work(this);
    this.parent = null;
    return this.result(id, 'Reported.');
  }

  answer(result, fields = {}) { return this.emit({ type: 'result', subtype: 'success', is_error: false, result, ...fields }); }
}

export class ClaudeSession extends ClaudeStream {
  static format = 'claude-code-session';

  begin() { this.emit({ type: 'queue-operation', sessionId: SESSION }).message('user', 'Go.'); }

  message(type, content, toolUseResult) {
    return this.emit({ parentUuid: null, type, message: { id: this.nextId(), content }, toolUseResult, cwd: this.cwd, sessionId: SESSION });
  }

  delegate(work) {
    this.inOwnFile(`${SESSION}/subagents/agent-${AGENT}.jsonl`, work);
    return this.tool('Agent', { prompt: 'Look around.' }, 'Reported.', { details: { status: 'completed', agentId: AGENT } });
  }

  answer(text) { return this.message('assistant', [{ type: 'text', text }]); }
}

const codebuddyTools = {
  onRead(path, lines, from) {
    const text = `${numbered(lines, from, (number) => `${number}→`.padStart(5))}\n<system-reminder data-role="tool-hint">Done.</system-reminder>`;
    this.tool('Read', { file_path: `${this.cwd}/${path}` }, text);
  },

  shell(command, output, exitCode = 0) {
    const text = `Stdout: ${output || '(empty)'}\nStderr: (empty)\nExit Code: ${exitCode}\nSignal: (none)`;
    return this.tool('Bash', { command }, text, { details: { rawResponse: { exitCode } } });
  },
};

export class CodebuddyStream extends ClaudeStream {
  static format = 'codebuddy-stream';

  begin() { this.emit({ type: 'system', subtype: 'init', cwd: this.cwd, session_id: SESSION }); }

  result(id, text, { isError = false, details } = {}) {
    return this.message('user', [{ type: 'tool_result', tool_use_id: id, content: [{ type: 'text', text }], is_error: isError, _meta: details }]);
  }
}

export class CodebuddySession extends WithClaudeTools {
  static format = 'codebuddy-session';

  row(type, fields) { return this.emit({ type, providerData: { messageId: this.nextId() }, sessionId: SESSION, cwd: this.cwd, ...fields }); }

  begin() { this.row('message', { role: 'user', content: [{ type: 'input_text', text: 'Go.' }] }); }

  tool(name, input, text, { isError, details } = {}) {
    const callId = this.nextId();
    this.row('function_call', { callId, name, arguments: JSON.stringify(input) });
    const status = isError ? 'incomplete' : 'completed';
    return this.row('function_call_result', { callId, status, output: { type: 'text', text }, providerData: { toolResult: details } });
  }

  delegate(work) {
    this.inOwnFile(`${SESSION}/subagents/agent-${AGENT}.jsonl`, work);
    return this.tool('Agent', { prompt: 'Look around.' }, 'Reported.', { details: { subAgent: { sessionId: `agent-${AGENT}` } } });
  }

  answer(text) { return this.row('message', { role: 'assistant', status: 'completed', content: [{ type: 'output_text', text }] }); }
}

for (const Format of [CodebuddyStream, CodebuddySession]) Object.assign(Format.prototype, codebuddyTools);

const patchOf = (path, text) => `*** Begin Patch\n*** Add File: ${path}\n${text.replace(/^(?=.)/gm, '+')}*** End Patch\n`;

/** Codex has no tool for reading or searching. */
class ThroughTheShell extends Recording {
  onRead(path, lines, from) { this.run(`sed -n '${from},${from + lines.length - 1}p' '${path}'`); }

  search(hits) { return this.shell('rg -n . .', hits.map((hit) => `./${hit.join(':')}\n`).join('')); }
}

export class CodexStream extends ThroughTheShell {
  static format = 'codex-stream';

  begin() { this.emit({ type: 'thread.started', thread_id: SESSION }, { type: 'turn.started' }); }

  item(item) { return this.emit({ type: 'item.completed', item: { id: this.nextId(), status: 'completed', ...item } }); }

  shell(command, output, code = 0) {
    const quoted = `'${command.replaceAll("'", "'\\''")}'`;
    return this.item({ type: 'command_execution', command: `/bin/bash -lc ${quoted}`, aggregated_output: output, exit_code: code });
  }

  onWrite(path) { this.item({ type: 'file_change', changes: [{ path: `${this.cwd}/${path}`, kind: 'add' }] }); }

  answer(text) { return this.item({ type: 'agent_message', text }).emit({ type: 'turn.completed', usage: {} }); }
}

export class CodexSession extends ThroughTheShell {
  static format = 'codex-session';

  begin() { this.emit({ type: 'session_meta', payload: { id: SESSION, cwd: this.cwd, cli_version: '0.177.0' } }); }

  item(item) { return this.emit({ type: 'event_msg', payload: { type: 'item_completed', item } }); }

  /** `during` gets the call's id, and emits the items that come before its result. */
  tool(name, input, output, during = () => {}) {
    const [id, isText] = [this.nextId(), typeof input === 'string'];
    const [type, given] = isText ? ['custom_tool_call', { input }] : ['function_call', { arguments: JSON.stringify(input) }];
    this.emit({ type: 'response_item', payload: { type, name, call_id: id, ...given } });
    during(id);
    return this.emit({ type: 'response_item', payload: { type: `${type}_output`, call_id: id, output } });
  }

  shell(cmd, output, code = 0) { return this.tool('exec_command', { cmd }, `Chunk ID: 1\nProcess exited with code ${code}\nOutput:\n${output}`); }

  refuse(cmd) { return this.tool('exec_command', { cmd }, 'exec_command failed: CreateProcess { message: "Rejected(…)" }'); }

  onWrite(path, text) { this.tool('apply_patch', patchOf(path, text), 'Exit code: 0\nOutput:\nSuccess.\n'); }

  delegate(work) {
    this.inOwnFile(`rollout-2026-03-01T10-00-00-${AGENT}.jsonl`, work);
    const activity = (id, kind) => this.item({ type: 'SubAgentActivity', id, kind, agent_thread_id: AGENT });
    return this.tool('spawn_agent', {}, '{}', (id) => activity(id, 'started')).tool('wait_agent', {}, '{}', () => activity('end', 'completed'));
  }

  answer(text) {
    const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
    return this.emit({ type: 'response_item', payload: message }, { type: 'event_msg', payload: { type: 'task_complete' } });
  }
}

/** Codex as its default models work: every tool is called from a script. */
export class CodexScripts extends CodexSession {
  script(source, printed, item) {
    const output = [item ? 'Script completed\nOutput:\n' : 'Script failed\nOutput:\n', printed].map((text) => ({ type: 'input_text', text }));
    return this.tool('exec', source, output, () => item && this.item({ id: `exec-${this.nextId()}`, status: 'completed', ...item }));
  }

  /** `printed` is what the script passes on to the model. */
  shell(cmd, output, code = 0, printed = output) {
    const item = { type: 'CommandExecution', command: ['/bin/bash', '-lc', cmd], cwd: encodeURI(`file://${this.cwd}`), aggregated_output: output, exit_code: code };
    return this.script(`text((await tools.exec_command(${JSON.stringify({ cmd })})).output);`, printed, item);
  }

  refuse(cmd) { return this.script(`await tools.exec_command({ cmd: ${JSON.stringify(cmd)} });`, 'Script error:\nexec_command failed: Rejected(…)'); }

  onWrite(path, text) {
    const item = { type: 'FileChange', changes: { [`${this.cwd}/${path}`]: { type: 'add' } } };
    this.script(`text(await tools.apply_patch(${JSON.stringify(patchOf(path, text))}));`, '{}', item);
  }
}

export class GeminiSession extends Recording {
  static format = 'gemini-session';

  begin() {
    const text = `<session_context>\n- **Workspace Directories:**\n  - ${this.cwd}\n</session_context>`;
    this.emit({ sessionId: SESSION, projectHash: '00', kind: 'main' }, { id: this.nextId(), type: 'user', content: [{ text }] });
  }

  /** The message is written again as it changes. */
  tool(name, args, response, more = {}) {
    const [message, call] = [{ id: this.nextId(), type: 'gemini', content: '' }, { id: this.nextId(), name, args }];
    const done = { ...call, status: response.error ? 'error' : 'success', result: [{ functionResponse: { response } }], ...more };
    return this.emit(message, { ...message, toolCalls: [{ ...call, status: 'scheduled' }] }, { ...message, toolCalls: [done] });
  }

  onRead(path, lines, from, total) {
    const range = `${from}-${from + lines.length - 1} of ${total + 1}`;
    const notice = `\nIMPORTANT: The file content has been truncated.\nStatus: Showing lines ${range} total lines.\n\n--- FILE CONTENT (truncated) ---\n`;
    const [output, resultDisplay] = lines.length === total ? [`${lines.join('\n')}\n`, ''] : [notice + lines.join('\n'), `Read lines ${range}`];
    this.tool('read_file', { file_path: path }, { output }, { resultDisplay });
  }

  onWrite(path, content) { this.tool('write_file', { file_path: path, content }, { output: 'Written.' }); }

  shell(command, printed, code = 0) {
    const output = `<untrusted_context>\nOutput: ${printed.trim() || '(empty)'}\n${code === 0 ? '' : `Exit Code: ${code}\n`}Process Group PGID: 7\n</untrusted_context>`;
    return this.tool('run_shell_command', { command }, { output }, { resultDisplay: printed.trim() });
  }

  refuse(command) { return this.tool('run_shell_command', { command }, { error: 'Tool execution denied by policy.' }); }

  search(hits) {
    return this.tool('grep_search', { pattern: '.' }, { output: hits.map(([path, line, text]) => `---\nFile: ${path}\nL${line}: ${text}\n`).join('') });
  }

  delegate(work) {
    this.inOwnFile(`${SESSION}/${AGENT}.jsonl`, work);
    return this.tool('invoke_agent', { prompt: 'Look around.' }, { output: 'Reported.' }, { agentId: AGENT });
  }

  answer(content) { return this.emit({ id: this.nextId(), type: 'gemini', content }); }
}

export class GeminiStream extends GeminiSession {
  static format = 'gemini-stream';

  begin() { this.emit({ type: 'init', session_id: SESSION, model: 'model' }); }

  tool(name, parameters, { error }, { resultDisplay = '' } = {}) {
    const id = this.nextId();
    const result = { type: 'tool_result', tool_id: id, status: error ? 'error' : 'success', output: resultDisplay, error: error && { message: error } };
    return this.emit({ type: 'tool_use', tool_id: id, tool_name: name, parameters }, result);
  }

  answer(text) {
    const pieces = [text.slice(0, 3), text.slice(3)].map((content) => ({ type: 'message', role: 'assistant', content, delta: true }));
    return this.emit(...pieces, { type: 'result', status: 'success' });
  }
}

export class OpencodeStream extends Recording {
  static format = 'opencode-stream';

  begin() {}

  step(type, part, reason) {
    return this.emit(...[['step_start', {}], [type, part], ['step_finish', { reason }]].map((pair) => ({ type: pair[0], sessionID: SESSION, part: pair[1] })));
  }

  tool(tool, input, state) { return this.step('tool_use', { tool, callID: this.nextId(), state: { status: 'completed', input, ...state } }, 'tool-calls'); }

  onRead(path, lines, from, totalLines) {
    const output = `<path>${path}</path>\n<content>\n${numbered(lines, from, (number) => `${number}: `)}\n\n(End of file)\n</content>`;
    this.tool('read', { filePath: path }, { output, metadata: { display: { totalLines } } });
  }

  onWrite(path, content) { this.tool('write', { filePath: path, content }, { output: 'Written.' }); }

  shell(command, output, exit = 0) { return this.tool('bash', { command }, { output, metadata: { exit } }); }

  refuse(command) { return this.tool('bash', { command }, { status: 'error', error: 'The user has specified a rule which prevents you from using this tool.' }); }

  search(hits) {
    return this.tool('grep', { pattern: '.' }, { output: hits.map(([path, line, text]) => `${this.root}/${path}:\n  Line ${line}: ${text}\n`).join('') });
  }

  answer(text) { return this.step('text', { text }, 'stop'); }
}

/** The formats that show what the model was sent. */
export const PROVING = [ClaudeStream, ClaudeSession, CodebuddyStream, CodebuddySession, CodexSession, CodexScripts, GeminiSession, OpencodeStream];
export const UNPROVING = [CodexStream, GeminiStream];
/** Those of them that also show a sub-agent's calls. */
export const DELEGATING = PROVING.filter((Format) => Format !== OpencodeStream);
