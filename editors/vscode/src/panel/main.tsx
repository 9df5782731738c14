import "@vscode/codicons/dist/codicon.css";
import "./styles/base.css";
import "./styles/transcript.css";
import "./styles/card.css";
import "./styles/composer.css";
import { options, render } from "preact";
import { useEffect, useLayoutEffect, useReducer } from "preact/hooks";
import type { ServerStatus } from "../messages";
import { Composer } from "./composer";
import { Banner, CommandButton, focusInput, IconButton } from "./controls";
import { host, listen } from "./host";
import { MeterBar } from "./meter";
import { apply } from "./model";
import { TranscriptView } from "./transcript";

function App() {
  const [{ server, chat, failure }, dispatch] = useReducer(apply, { server: { kind: "starting" } });
  const dismiss = () => dispatch({ type: "dismiss" });
  useLayoutEffect(() => {
    host.postMessage({ type: "ready" });
    return listen(dispatch);
  }, []);
  useEffect(dismiss, [chat?.state.sessionId]);
  return (
    <>
      {chat && <MeterBar meter={chat.state.meter} />}
      <ServerBanner status={server} />
      {chat?.state.trusted === false && (
        <Banner icon="shield" text="Restricted Mode: costs show, and nothing is edited or run.">
          <CommandButton name="manageTrust" label="Manage" />
        </Banner>
      )}
      {chat && <TranscriptView key={chat.state.sessionId} chat={chat} />}
      {failure && (
        <Banner icon="error" text={failure}>
          {chat ? (
            <IconButton
              icon="close"
              label="Dismiss"
              onClick={() => {
                dismiss();
                focusInput();
              }}
            />
          ) : (
            <CommandButton name="newChat" label="Try Again" />
          )}
        </Banner>
      )}
      {chat && <Composer chat={chat} onSend={dismiss} />}
    </>
  );
}

function ServerBanner({ status }: { status: ServerStatus }) {
  if (status.kind === "running") return null;
  if (status.kind !== "stopped") return <Banner icon="loading" text="Starting the Tare server…" />;
  return (
    <Banner icon="error" text={status.cause}>
      <div class="actions">
        <CommandButton name="restart" label="Try Again" />
        <CommandButton name="showLog" label="Show Log" />
      </div>
    </Banner>
  );
}

// Messages that have queued up are drawn together.
options.debounceRendering = (draw) => void setTimeout(draw, 0);
render(<App />, document.body);
