import { X } from "lucide-react";
import { create } from "zustand";
import { IconButton } from "./Button";
import { Notice, type Tone } from "./tones";

type Toast = { text: string; tone: Tone; timer: number };
const useToasts = create<{ shown: Toast[] }>(() => ({ shown: [] }));

function dismiss(text: string) {
  const { shown } = useToasts.getState();
  clearTimeout(shown.find((each) => each.text === text)?.timer);
  useToasts.setState({ shown: shown.filter((each) => each.text !== text) });
}

export function toast(text: string, tone: Tone = "good") {
  dismiss(text);
  const timer = window.setTimeout(() => dismiss(text), tone === "good" ? 4000 : 12_000);
  useToasts.setState(({ shown }) => ({ shown: [...shown.slice(-2), { text, tone, timer }] }));
}

export function Toasts() {
  return (
    <section
      aria-label="Messages"
      aria-live="polite"
      className="pointer-events-none fixed inset-x-3 bottom-20 z-70 grid justify-items-center gap-2 md:bottom-5"
    >
      {useToasts().shown.map(({ text, tone }) => (
        <div key={text} className="pointer-events-auto max-w-lg rounded-lg shadow-float">
          <Notice
            tone={tone}
            action={<IconButton small className="mt-0.5" icon={X} label="Dismiss" onClick={() => dismiss(text)} />}
          >
            {text}
          </Notice>
        </div>
      ))}
    </section>
  );
}
