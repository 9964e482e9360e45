import {
  Background,
  type Connection,
  MiniMap,
  type NodeMouseHandler,
  type OnConnectEnd,
  type OnEdgesChange,
  type OnNodesChange,
  ReactFlow,
  useViewportStore,
  type Viewport,
} from "@xyflow/react";
import { useCallback, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { Item, Point } from "../document/graph";
import { enter, isReadOnly, select, useBuilder } from "../store";
import { closePalette, openPalette } from "../view";
import { move } from "./actions";
import { type CardNode, CardView } from "./CardView";
import { cardId, SIZE } from "./cards";
import { DrawnLink } from "./DrawnLink";
import { edgesOf, type LinkEdge, nodesOf } from "./elements";
import { LinkView } from "./LinkView";
import { cardWith, finishLink, refusalOf } from "./linking";
import { useViewing, ZOOM } from "./viewing";
import "./canvas.css";

const EDGE_TYPES = { default: LinkView };
const NODE_TYPES = { card: CardView };
const GRID: [number, number] = [SIZE.grid, SIZE.grid];
const ADDING_KEYS = ["Shift", "Control", "Meta"];
const MINIMAP = { width: 156, height: 104 };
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

// Handlers stay the same from one render to the next, or each move of a drag would draw every card's wrapper again.
const openCard: NodeMouseHandler<CardNode> = (_, { data: { card } }) => card.opens && enter(card.item.name);
const deselectLinks = () => select(useBuilder.getState().selection.filter((item) => item.kind !== "link"));
const dropLink: OnConnectEnd = (event, state) => finishLink(state, pointOf(event));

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
  const isDragging = useRef(false);
  useViewing(shown.selection, !!viewport);
  const isFar = useViewportStore(({ transform }) => transform[2] < ZOOM.legible);

  const onNodesChange: OnNodesChange<CardNode> = useCallback((changes) => {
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
  }, []);
  const onEdgesChange: OnEdgesChange<LinkEdge> = useCallback(
    (changes) =>
      reselect(changes.getByType("select"), (id) => ({
        kind: "link",
        name: drawn.edges.find((edge) => edge.id === id)?.data?.name ?? "",
      })),
    [drawn.edges],
  );
  const onMoveEnd = useCallback((_: unknown, moved: Viewport) => onViewport(moved), [onViewport]);

  return (
    <ReactFlow
      aria-label="Canvas"
      nodes={drawn.nodes}
      edges={drawn.edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={onNodesChange}
      onEdgesChange={onEdgesChange}
      onNodeDoubleClick={openCard}
      onSelectionEnd={deselectLinks}
      onDoubleClick={({ target, nativeEvent }) => {
        if (!isLocked && (target as Element).matches(".react-flow__pane")) openPalette({ at: pointOf(nativeEvent) });
      }}
      onConnectStart={closePalette}
      onConnectEnd={dropLink}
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
      minZoom={ZOOM.least}
      maxZoom={ZOOM.most}
      zIndexMode="manual"
      className={isFar ? "far" : undefined}
      defaultViewport={viewport}
      onMoveEnd={onMoveEnd}
    >
      <Background gap={20} size={1.2} />
      {drawn.nodes.length > CARDS_WITHOUT_MINIMAP && (
        <MiniMap pannable zoomable nodeBorderRadius={12} style={MINIMAP} />
      )}
    </ReactFlow>
  );
}
