import {
  Background,
  type Connection,
  MiniMap,
  type OnEdgesChange,
  type OnNodesChange,
  ReactFlow,
  useReactFlow,
  type Viewport,
} from "@xyflow/react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import { type Item, type Point, sameItem } from "../document/graph";
import { enter, isReadOnly, select, useBuilder } from "../store";
import { closePalette, openPalette, useView } from "../view";
import { currentScene, move } from "./actions";
import { type CardNode, CardView } from "./CardView";
import { cardId } from "./cards";
import { DrawnLink } from "./DrawnLink";
import { edgesOf, type LinkEdge, nodesOf } from "./elements";
import { cardWith, finishLink, refusalOf } from "./linking";
import { boundsOf } from "./scene";
import "./canvas.css";

const NODE_TYPES = { card: CardView };
const FIT = { maxZoom: 1, padding: { x: "32px", y: "64px" } } as const;
const GRID: [number, number] = [4, 4];
const ADDING_KEYS = ["Shift", "Control", "Meta"];
const CARDS_WITHOUT_MINIMAP = 3;

const isValid = ({ source, sourceHandle, target, targetHandle }: Connection | LinkEdge) =>
  !refusalOf(
    { nodeId: source, id: sourceHandle, type: "source" },
    { nodeId: target, id: targetHandle, type: "target" },
  );

const pointOf = (event: MouseEvent | TouchEvent): Point => {
  const { clientX, clientY } = "changedTouches" in event ? (event.changedTouches[0] as Touch) : event;
  return { x: clientX, y: clientY };
};

function reselect(changes: { id: string; selected: boolean }[], itemWith: (id: string) => Item | undefined) {
  if (!changes.length) return;
  const changed = new Set(changes.map(({ id }) => id));
  const kept = useBuilder.getState().selection.filter((item) => !changed.has(cardId(item)));
  select([...kept, ...changes.flatMap(({ id, selected }) => (selected && itemWith(id)) || [])]);
}

type Props = { viewport: Viewport | undefined; onViewport(viewport: Viewport): void };

/** One graph. It is mounted anew for another. */
export function Canvas({ viewport, onViewport }: Props) {
  const shown = useBuilder(
    useShallow(({ graph, blocks, problems, selection }) => ({ graph, blocks, problems, selection })),
  );
  const isLocked = useBuilder(isReadOnly);
  const [drawn, setDrawn] = useState(() => ({ shown, nodes: nodesOf(shown, []), edges: edgesOf(shown, []) }));
  if (drawn.shown !== shown)
    setDrawn({ shown, nodes: nodesOf(shown, drawn.nodes), edges: edgesOf(shown, drawn.edges) });
  const [fitsAtFirst] = useState(!viewport && drawn.nodes.length > 0);
  const isDragging = useRef(false);
  useFollowing(shown.selection, isDragging, fitsAtFirst);

  const onNodesChange: OnNodesChange<CardNode> = (changes) => {
    setDrawn((now) => ({ ...now, nodes: changes.applyTo(now.nodes) }));
    reselect(changes.getByType("select"), (id) => cardWith(id)?.item);
    const moves = changes.getByType("position");
    if (!moves.length) return;
    const byKeys = !isDragging.current;
    isDragging.current = moves.some((change) => change.dragging);
    if (!isDragging.current)
      move(
        new Map(moves.flatMap(({ id, position }) => (position ? [[id, position]] : []))),
        byKeys ? "arrows" : undefined,
      );
  };
  const onEdgesChange: OnEdgesChange<LinkEdge> = (changes) =>
    reselect(changes.getByType("select"), (id) => ({
      kind: "link",
      name: drawn.edges.find((edge) => edge.id === id)?.data?.name ?? "",
    }));

  return (
    <ReactFlow
      aria-label="Canvas"
      nodes={drawn.nodes}
      edges={drawn.edges}
      nodeTypes={NODE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={onEdgesChange}
      onNodeDoubleClick={(_, { data: { card } }) => card.opens && enter(card.item.name)}
      onSelectionEnd={() => select(useBuilder.getState().selection.filter((item) => item.kind !== "link"))}
      onDoubleClick={({ target, nativeEvent }) => {
        if (!isLocked && (target as Element).matches(".react-flow__pane")) openPalette({ at: pointOf(nativeEvent) });
      }}
      onConnectStart={closePalette}
      onConnectEnd={(event, state) => finishLink(state, pointOf(event))}
      isValidConnection={isValid}
      connectionLineComponent={DrawnLink}
      connectionRadius={16}
      connectOnClick={false}
      nodesDraggable={!isLocked}
      nodesConnectable={!isLocked}
      edgesFocusable={false}
      deleteKeyCode={null}
      multiSelectionKeyCode={ADDING_KEYS}
      snapToGrid
      snapGrid={GRID}
      panOnScroll
      zoomOnDoubleClick={false}
      minZoom={0.08}
      maxZoom={2}
      fitView={fitsAtFirst}
      fitViewOptions={FIT}
      defaultViewport={viewport}
      onMoveEnd={(_, moved) => onViewport(moved)}
    >
      <Background gap={20} size={1.2} />
      {drawn.nodes.length > CARDS_WITHOUT_MINIMAP && (
        <MiniMap pannable zoomable nodeBorderRadius={12} style={MINIMAP} />
      )}
    </ReactFlow>
  );
}

const MINIMAP = { width: 156, height: 104 };

/** Brings into view what was selected from elsewhere, such as a new node or one with a problem. */
function useFollowing(selection: Item[], isDragging: { current: boolean }, fitsAtFirst: boolean) {
  const flow = useReactFlow();
  const followed = useRef(fitsAtFirst ? selection : []);
  const follow = useEffectEvent((items: Item[]) => {
    const added = items.filter((item) => !followed.current.some((each) => sameItem(each, item)));
    followed.current = items;
    const scene = currentScene().filter(({ card }) => added.some((item) => sameItem(item, card.item)));
    const frame = document.getElementById("canvas");
    if (!scene.length || !frame || isDragging.current || frame.matches(":active")) return;
    const { x, y, width, height } = boundsOf(scene);
    const centre = { x: x + width / 2, y: y + height / 2 };
    const [onScreen, { left, right, top, bottom }] = [flow.flowToScreenPosition(centre), frame.getBoundingClientRect()];
    if (onScreen.x < left || onScreen.x > right || onScreen.y < top || onScreen.y > bottom)
      void flow.setCenter(centre.x, centre.y, { zoom: flow.getZoom() });
  });
  const isReady = flow.viewportInitialized;
  useEffect(() => {
    if (isReady) follow(selection);
  }, [selection, isReady]);
  useEffect(() => useView.subscribe((now, before) => now.fits > before.fits && void flow.fitView(FIT)), [flow]);
}
