import { useEffect, useRef, useState } from "preact/hooks";
import { formatCount } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { CaptureResult } from "../api.ts";
import { Board } from "./board.tsx";
import { call } from "./client.ts";
import { metric, momentOf, sentence } from "./format.ts";
import { Fault, Figures } from "./parts.tsx";

interface Upload {
  readonly file?: File;
  /** Present while it is under way. */
  readonly sent?: number;
  readonly result?: CaptureResult;
  readonly fault?: string;
}

/** Lets the server tell that a new upload takes the place of one that this tab has cancelled. */
const TAB = `${Math.random()}`;

/** A browser would fail to send it, and the server would get the blame. */
async function checkReadable(file: File): Promise<void> {
  const reader = file.stream().getReader();
  await reader.read().catch(() => {
    throw new Error(`${file.name} is a folder or cannot be read; drop one file, or run weir detect on the folder`);
  });
  reader.cancel();
}

function useUpload(mostBytes: number) {
  const [upload, setUpload] = useState<Upload>({});
  const running = useRef<AbortController | undefined>(undefined);
  const cancel = (): void => {
    running.current?.abort();
    setUpload({});
  };
  const start = async (files: FileList | null | undefined): Promise<void> => {
    const file = files?.[0];
    if (!file) return;
    cancel();
    if (files.length > 1) return setUpload({ fault: "drop one file at a time; weir detect reads several as one" });
    if (file.size > mostBytes) {
      return setUpload({ fault: `${file.name} is over ${mostBytes / 2 ** 20} MiB; run weir detect on it` });
    }
    running.current = new AbortController();
    const { signal } = running.current;
    const update = (state: Upload): unknown => signal.aborted || setUpload({ file, ...state });
    update({ sent: 0 });
    const options = {
      query: { name: file.name, tab: TAB },
      body: file,
      signal,
      onSent: (sent: number) => update({ sent }),
    };
    await checkReadable(file)
      .then(() => call<CaptureResult>("POST", "capture", options))
      .then(
        (result) => update({ result }),
        ({ message }: Error) => update({ fault: message }),
      );
  };
  return { ...upload, start, cancel };
}

/** A file may be dropped anywhere in the window, where the browser would otherwise leave the page to open it. */
function useDrop(onFiles: (files?: FileList) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const handle = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragenter" || event.type === "dragover");
      if (event.type !== "dragleave") location.hash = "capture";
      if (event.type === "drop") onFiles(event.dataTransfer.files);
    };
    const listening = new AbortController();
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const)
      addEventListener(type, handle, listening);
    return () => listening.abort();
  });
  return over;
}

function Result({ file, result }: { file: File; result: CaptureResult }) {
  const { span, incidentCount, packets, conversations, notices } = result;
  const [chosen, setChosen] = useState<string>();
  return (
    <>
      {notices.map((notice) => (
        <p key={notice} class="banner warning">
          {sentence(notice)}
        </p>
      ))}
      <Figures
        figures={[
          ["Capture", metric(file.size, "B"), file.name],
          ["Incidents", formatCount(incidentCount), "Nothing was blocked", incidentCount > 0 ? "danger" : "plain"],
          ["Packets", formatCount(packets), `${formatCount(conversations)} conversations`],
          span
            ? ["Length", formatDuration((span.end - span.start) / 1000), `From ${momentOf(span.start)}`]
            : ["Length", "–", "No traffic"],
        ]}
      />
      <Board timeline={result} chosen={chosen} onChoose={setChosen} />
    </>
  );
}

export function CaptureView({ mostBytes }: { mostBytes: number }) {
  const { file, sent, result, fault, start, cancel } = useUpload(mostBytes);
  const over = useDrop(start);
  const busy = file && sent !== undefined;
  return (
    <>
      <section class={`drop${over ? " over" : ""}${result ? " done" : ""}`}>
        <div>
          <h2 aria-live="polite">
            {busy ? `Judging ${file.name}` : result ? "Done. Drop another?" : "Drop a capture here"}
          </h2>
          <p class="muted">
            pcap, pcapng or a flow log, gzipped or not. It is not kept, and it never changes a firewall.
          </p>
        </div>
        {busy && <progress aria-label="Sent" max={file.size} value={sent < file.size ? sent : undefined} />}
        {busy && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
        <label class="button primary" hidden={busy}>
          Choose a file
          <input
            type="file"
            class="unseen"
            onChange={({ currentTarget }) => {
              start(currentTarget.files);
              // So that choosing the same file again counts as a change.
              currentTarget.value = "";
            }}
          />
        </label>
      </section>
      <Fault lead="Not judged" fault={fault} />
      {file && result && <Result file={file} result={result} />}
    </>
  );
}
