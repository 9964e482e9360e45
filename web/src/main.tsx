import { QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router/dom";
import { queries } from "@/api/client";
import { router } from "@/routes";
import { applyTheme, chosenTheme } from "@/shell/theme";
import { styleNonce } from "@/ui/nonce";
import { Toasts } from "@/ui/toast";
import "./theme.css";

setNonce(styleNonce);
applyTheme(chosenTheme());

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <Tooltip.Provider delayDuration={400}>
        <RouterProvider router={router} />
        <Toasts />
      </Tooltip.Provider>
    </QueryClientProvider>
  </StrictMode>,
);
