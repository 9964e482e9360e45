<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0">
  <channel>
    <title>Example Town News</title>
    <link>https://example.org/news</link>
    <description>Invented stories for trying out Treadle.</description>
    <language>en</language>
    <item>
      <title>Town library opens on Sundays</title>
      <link>https://example.org/news/library-sundays</link>
      <guid>https://example.org/news/library-sundays</guid>
      <pubDate>Fri, 06 Mar 2026 07:00:00 GMT</pubDate>
      <description>The town library will open on Sundays from next month. The new hours are ten in the morning to four in the afternoon. Many families asked for the change because they work during the week. The town council will pay for two more librarians.</description>
    </item>
    <item>
      <title>New bridge shortens the way to school</title>
      <link>https://example.org/news/new-bridge</link>
      <guid>https://example.org/news/new-bridge</guid>
      <pubDate>Thu, 05 Mar 2026 07:00:00 GMT</pubDate>
      <description>A new footbridge over the river opened this week. It cuts the walk to the primary school from thirty minutes to ten. The bridge is for walkers and cyclists only. It took one year to build.</description>
    </item>
    <item>
      <title>Solar panels halve the pool's power bill</title>
      <link>https://example.org/news/solar-pool</link>
      <guid>https://example.org/news/solar-pool</guid>
      <pubDate>Wed, 04 Mar 2026 07:00:00 GMT</pubDate>
      <description>The public swimming pool has cut its power bill in half. The saving comes from two hundred solar panels on its roof. The pool will use the money to offer free swimming lessons for children.</description>
    </item>
    <item>
      <title>Otters return to the river</title>
      <link>https://example.org/news/otters-return</link>
      <guid>https://example.org/news/otters-return</guid>
      <pubDate>Tue, 03 Mar 2026 07:00:00 GMT</pubDate>
      <description>Otters are living in the river again for the first time in forty years. Volunteers saw two adults and three cubs near the old mill. The water has become much cleaner since a new treatment plant opened. Visitors are asked to keep their dogs on a lead.</description>
    </item>
    <item>
      <title>Night bus starts in spring</title>
      <link>https://example.org/news/night-bus</link>
      <guid>https://example.org/news/night-bus</guid>
      <pubDate>Mon, 02 Mar 2026 07:00:00 GMT</pubDate>
      <description>A night bus will run between the station and the hospital from April. It will leave every half hour from midnight until five in the morning. The service is meant for people who work at night. A ticket will cost the same as in the daytime.</description>
    </item>
  </channel>
</rss>
