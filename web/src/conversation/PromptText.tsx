import { useState } from "react";
import { Images } from "../prompts/Images";
import { splitImages } from "./stored-images";

/** An image that is not stored here, such as another machine's, shows as the path that Claude got. */
export function PromptText({ prompt }: { prompt: string }) {
  const [lost, setLost] = useState(false);
  const { text, ids } = lost ? { text: prompt, ids: [] } : splitImages(prompt);
  return (
    <>
      {text && <p dir="auto">{text}</p>}
      {ids.length > 0 && (
        <div className="prompt-images" onErrorCapture={() => setLost(true)}>
          <Images ids={ids} />
        </div>
      )}
    </>
  );
}
