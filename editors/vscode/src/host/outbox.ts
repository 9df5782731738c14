import type { ToPanel } from "../messages";

const GATHER_MS = 50;

/** Sends messages in order, joining a run of deltas: a fast model writes more words than the page can draw singly. */
export function outbox(deliver: (message: ToPanel) => void): (message: ToPanel) => void {
  let held: (ToPanel & { type: "delta" }) | undefined;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    clearTimeout(timer);
    if (held) deliver(held);
    held = undefined;
  }

  return (message) => {
    if (message.type === "delta" && message.entryId === held?.entryId) {
      held.text += message.text;
      return;
    }
    flush();
    if (message.type === "delta") {
      held = { ...message };
      timer = setTimeout(flush, GATHER_MS);
    } else {
      deliver(message);
    }
  };
}
