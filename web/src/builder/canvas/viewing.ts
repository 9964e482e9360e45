/** Which part of the graph is in view. */
import { getViewportForBounds, type Rect, useReactFlow, type Viewport } from "@xyflow/react";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { type Item, sameItem } from "../document/graph";
import { useView } from "../view";
import { currentScene } from "./actions";
import { boundsOf } from "./scene";

export const ZOOM = { least: 0.03, legible: 0.3, opening: 0.6, most: 2 };
const MARGIN = 56;
const PADDING = { x: "32px", y: "64px" } as const;

export const canvasFrame = () => (document.getElementById("canvas") as HTMLElement).getBoundingClientRect();

/** The whole graph; or, if that must be legible and would not be, its leftmost node. */
function overview(mustBeLegible: boolean): Viewport {
  const scene = currentScene();
  if (!scene.length) return { x: 0, y: 0, zoom: 1 };
  const { width, height } = canvasFrame();
  const whole = getViewportForBounds(boundsOf(scene), width, height, ZOOM.least, 1, PADDING);
  const [first] = scene.filter(({ card }) => card.item.kind === "node").sort((one, other) => one.at.x - other.at.x);
  if (!mustBeLegible || whole.zoom >= ZOOM.legible || !first) return whole;
  const zoom = ZOOM.opening;
  return { x: width / 4 - first.at.x * zoom, y: height / 2.5 - first.at.y * zoom, zoom };
}

/** Shifted by as little as shows all of a part, or at least its top left corner. */
function revealing(part: Rect, { x, y, zoom }: Viewport): Viewport {
  const frame = canvasFrame();
  const shifted = (offset: number, start: number, length: number, room: number) =>
    Math.max(Math.min(offset, room - MARGIN - (start + length) * zoom), MARGIN - start * zoom);
  return { x: shifted(x, part.x, part.width, frame.width), y: shifted(y, part.y, part.height, frame.height), zoom };
}

/** Opens on the graph, and brings into view what is selected from elsewhere, such as a node with a problem. */
export function useViewing(selection: Item[], isRemembered: boolean) {
  const flow = useReactFlow();
  const followed = useRef<Item[]>(undefined);
  const known = useRef<Set<string>>(undefined);
  const follow = useEffectEvent((items: Item[]) => {
    if (!followed.current && !isRemembered) void flow.setViewport(overview(true));
    const added = items.filter((item) => !followed.current?.some((each) => sameItem(each, item)));
    followed.current = items;
    const scene = currentScene().filter(({ card }) => added.some((item) => sameItem(item, card.item)));
    const isNew = !!known.current && scene.length > 0 && scene.every(({ card }) => !known.current?.has(card.id));
    known.current = new Set(currentScene().map(({ card }) => card.id));
    if (isNew) return void flow.setViewport(revealing(boundsOf(scene), flow.getViewport()));
    const { left, right, top, bottom } = canvasFrame();
    const isInView = scene.some(({ card, at }) => {
      const from = flow.flowToScreenPosition(at);
      const to = flow.flowToScreenPosition({ x: at.x + card.width, y: at.y + card.height });
      return to.x > left && from.x < right && to.y > top && from.y < bottom;
    });
    if (!scene[0] || isInView) return;
    const { x, y, width, height } = boundsOf([scene[0]]);
    void flow.setCenter(x + width / 2, y + height / 2, { zoom: flow.getZoom() });
  });
  const isReady = flow.viewportInitialized;
  useLayoutEffect(() => {
    if (isReady) follow(selection);
  }, [selection, isReady]);
  useEffect(() => {
    let { height } = canvasFrame();
    // When a panel takes or gives back room, what was in the middle stays there.
    const resizes = new ResizeObserver(([entry]) => {
      const change = (entry?.contentRect.height || height) - height;
      height += change;
      const viewport = flow.getViewport();
      if (Math.abs(change) >= 1) void flow.setViewport({ ...viewport, y: viewport.y + change / 2 });
    });
    resizes.observe(document.getElementById("canvas") as HTMLElement);
    const stopFitting = useView.subscribe(({ fit }, before) => {
      if (fit === before.fit) return;
      height = canvasFrame().height;
      void flow.setViewport(overview(fit.mustBeLegible));
    });
    return () => {
      resizes.disconnect();
      stopFitting();
    };
  }, [flow]);
}
