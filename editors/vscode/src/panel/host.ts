/** The page's only way out. */

import type { FromPanel, ToPanel } from "../messages";

declare function acquireVsCodeApi(): {
  postMessage(message: FromPanel): void;
  getState(): { draft: string } | undefined;
  setState(state: { draft: string }): void;
};

export const host = acquireVsCodeApi();

/** Returns the function that stops listening. */
export function listen(receive: (message: ToPanel) => void): () => void {
  const listener = (event: MessageEvent<ToPanel>) => {
    if (event.origin === window.origin) receive(event.data);
  };
  window.addEventListener("message", listener);
  return () => window.removeEventListener("message", listener);
}
