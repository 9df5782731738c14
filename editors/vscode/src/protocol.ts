/** The server's custom methods. The types of `schema.ts` are generated from docs/protocol.schema.json. */

import type { ChatState, Completions, DeltaNotice, EntryNotice, Transcript } from "./schema";

export type { Action, Card, ChatState, Completion, Entry, Meter, Point, Row, Transcript, UsageReport } from "./schema";

export interface AgentTotal {
  agent: string;
  name: string;
  model: string;
  window: number;
  total: number;
  memoryFiles: number;
  skills: number;
  customAgents: number;
  problems: number;
}

export interface Breakdown {
  uri: string;
  agent?: string | null;
}

/** Each is [params, result]. */
export interface Requests {
  "tare/overview": [{ folder: string }, { agents: AgentTotal[] }];
  "tare/breakdown": [Breakdown, { markdown: string }];
  "tare/mcp/measure": [{ folder?: string; server?: string }, unknown];
  "tare/chat/open": [{ sessionId?: string; folder?: string }, Transcript];
  "tare/chat/send": [{ sessionId: string; text: string }, unknown];
  "tare/chat/stop": [{ sessionId: string }, null];
  "tare/chat/answer": [{ sessionId: string; entryId: string; choice: string }, null];
  "tare/chat/complete": [{ sessionId: string; text: string }, Completions];
}

export interface Notifications {
  "tare/changed": unknown;
  "tare/chat/entry": EntryNotice;
  "tare/chat/delta": DeltaNotice;
  "tare/chat/state": ChatState;
  "tare/chat/transcript": Transcript;
}
