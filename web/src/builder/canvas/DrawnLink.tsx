import { type ConnectionLineComponentProps, getBezierPath, useViewport } from "@xyflow/react";
import { refusalOf } from "./linking";

/** The link that follows the pointer. Over a pin that refuses it, it says why. */
export function DrawnLink(props: ConnectionLineComponentProps) {
  const { fromX, fromY, toX, toY, fromPosition, toPosition, fromHandle, toHandle } = props;
  const { zoom } = useViewport();
  const [path] = getBezierPath({
    sourceX: fromX,
    sourceY: fromY,
    sourcePosition: fromPosition,
    targetX: toX,
    targetY: toY,
    targetPosition: toPosition,
  });
  const isAtStart = toHandle?.nodeId === fromHandle.nodeId && toHandle.type === fromHandle.type;
  const reason = toHandle && !isAtStart && refusalOf(fromHandle, toHandle);
  return (
    <>
      <path d={path} fill="none" strokeWidth={2} className={reason ? "stroke-bad" : "stroke-accent"} />
      {reason && (
        <foreignObject
          width={260}
          height={120}
          transform={`translate(${toX} ${toY}) scale(${1 / zoom}) translate(-130 14)`}
        >
          <p className="mx-auto w-fit rounded-md bg-ink px-2 py-1 text-surface text-xs wrap-anywhere">{reason}</p>
        </foreignObject>
      )}
    </>
  );
}
