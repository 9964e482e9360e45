import { useLayoutEffect, useRef } from "react";
import { fitAll } from "../view";

/** Room for what a card says under itself. */
const MARGIN = 48;

/** If the whole graph was in sight, it stays so when the panel opens over a part of it. Any other view is left alone. */
export function useKeptInSight(isOpen: boolean) {
  const panel = useRef<HTMLElement>(null);
  const wasOpen = useRef(isOpen);
  useLayoutEffect(() => {
    const hasOpened = isOpen && !wasOpen.current;
    wasOpen.current = isOpen;
    const canvas = document.getElementById("canvas");
    if (!hasOpened || !canvas || !panel.current) return;
    const { left, right, top, bottom } = canvas.getBoundingClientRect();
    const floor = panel.current.getBoundingClientRect().bottom;
    const cards = [...canvas.querySelectorAll(".react-flow__node")].map((card) => card.getBoundingClientRect());
    const wasWhole = cards.every(
      (card) => card.left >= left && card.right <= right && card.top >= top && card.bottom <= floor,
    );
    if (wasWhole && cards.some((card) => card.bottom + MARGIN > bottom)) fitAll();
  }, [isOpen]);
  return panel;
}
