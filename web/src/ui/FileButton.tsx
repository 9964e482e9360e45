import { Upload } from "lucide-react";
import { type ComponentProps, useRef } from "react";
import { Button } from "./Button";

type Props = ComponentProps<typeof Button> & { accept?: string; multiple?: boolean; onFiles(files: File[]): void };

export function FileButton({ accept, multiple, onFiles, ...button }: Props) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} onClick={() => input.current?.click()} {...button} />
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={multiple}
        onChange={({ target }) => {
          if (target.files?.length) onFiles([...target.files]);
          // Or the same file, once mended, could not be chosen again.
          target.value = "";
        }}
      />
    </>
  );
}
