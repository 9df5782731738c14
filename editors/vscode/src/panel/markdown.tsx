/** Markdown from a model or a project. HTML in it stays text, and an image becomes a link. */

import markdownIt from "markdown-it";
import { useMemo } from "preact/hooks";
import { host } from "./host";

const parser = markdownIt({ html: false });
const escape = parser.utils.escapeHtml;
const COPY_BUTTON = `<button class="icon-button" title="Copy" aria-label="Copy the code"><span class="codicon codicon-copy"></span></button>`;

// A web page or a file, never command:, vscode: or javascript:.
parser.validateLink = (href) => /^(https?:\/\/|file:\/\/\/|[^:]*$)/i.test(href);

Object.assign(parser.renderer.rules, {
  fence: (tokens, index) =>
    `<div class="code"><pre><code>${escape(tokens[index]?.content ?? "")}</code></pre>${COPY_BUTTON}</div>`,
  image: (tokens, index) => {
    const source = escape(String(tokens[index]?.attrGet("src")));
    return `<a href="${source}" title="${source}">Image: ${escape(tokens[index]?.content ?? "") || source}</a>`;
  },
} satisfies typeof parser.renderer.rules);

parser.core.ruler.push("attributes", ({ tokens }) => {
  for (const token of tokens) {
    // The content policy forbids style attributes, which is how a table's alignment is written.
    const alignment = token.attrGet("style");
    if (alignment) token.attrs = [["class", String(alignment).replace("text-align:", "align-")]];
    // The tooltip always shows where a link really leads.
    for (const link of token.children ?? [])
      if (link.type === "link_open") link.attrSet("title", link.attrGet("href") ?? "");
  }
});

export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => parser.render(text), [text]);
  return <div class="markdown" onClick={follow} dangerouslySetInnerHTML={{ __html: html }} />;
}

function follow(event: MouseEvent): void {
  const target = event.target as Element;
  const code = target.closest("button")?.previousElementSibling?.textContent;
  if (code) host.postMessage({ type: "copy", text: code });
  const href = target.closest("a")?.getAttribute("href");
  if (!href) return;
  event.preventDefault();
  event.stopPropagation(); // VS Code's own handler would open it as well
  host.postMessage({ type: "link", href });
}
