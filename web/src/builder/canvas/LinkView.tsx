import { BezierEdge, type EdgeProps, SmoothStepEdge } from "@xyflow/react";

const AROUND = { borderRadius: 16, offset: 32 };

/** A curve that leads backwards would cut across its own nodes, so such a link goes round them. */
export function LinkView(props: EdgeProps) {
  const leadsBack = props.targetX < props.sourceX - AROUND.offset;
  return leadsBack ? <SmoothStepEdge {...props} pathOptions={AROUND} /> : <BezierEdge {...props} />;
}
