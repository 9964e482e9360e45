import { Inbox } from "lucide-react";
import { Page } from "@/ui/layout";
import { Empty, Paged } from "@/ui/states";
import { ReviewCard } from "./ReviewCard";
import { useReviews } from "./useReviews";

export default function ReviewsPage() {
  const pages = useReviews(3000);
  const empty = (
    <Empty icon={Inbox} title="Nothing waits for you">
      When a run needs a person to approve, edit or decide something, it asks here.
    </Empty>
  );
  return (
    <Page title="Reviews">
      <Paged pages={pages} empty={empty}>
        {(reviews) => (
          <div className="grid max-w-3xl grid-cols-1 gap-4">
            {reviews.map((review) => (
              <ReviewCard key={review.id} review={review} />
            ))}
          </div>
        )}
      </Paged>
    </Page>
  );
}
