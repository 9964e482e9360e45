treadle_test: 1
name: Morning brief
agent: morning-brief.yaml
inputs:
  feed: null
  file: treadle-file:e4a735c8b9902be04a4913e781bca4d7d34161826fb08514b9edd50577144829/sample-feed.xml
default_model: local:HuggingFaceTB/SmolLM2-360M-Instruct
expect:
  status: succeeded
  outputs:
    brief:
      - |+
        # Morning brief

        ## Town library opens on Sundays
        The town library will open on Sundays from next month, with hours ten in the morning to four in the afternoon.
        https://example.org/news/library-sundays

        ## New bridge shortens the way to school
        A new footbridge over the River Thames in London has reduced the walk to the primary school from 30 minutes to 10 minutes.
        https://example.org/news/new-bridge

        ## Solar panels halve the pool's power bill
        Solar panels halve the pool's power bill
        https://example.org/news/solar-pool

steps:
  - step: news
    gave:
      entries:
        - - id: https://example.org/news/library-sundays
            title: Town library opens on Sundays
            link: https://example.org/news/library-sundays
            summary: The town library will open on Sundays from next month. The new hours are ten in the morning to four in
              the afternoon. Many families asked for the change because they work during the week. The town council will pay
              for two more librarians.
            published: '2026-03-06T07:00:00+00:00'
          - id: https://example.org/news/new-bridge
            title: New bridge shortens the way to school
            link: https://example.org/news/new-bridge
            summary: A new footbridge over the river opened this week. It cuts the walk to the primary school from thirty
              minutes to ten. The bridge is for walkers and cyclists only. It took one year to build.
            published: '2026-03-05T07:00:00+00:00'
          - id: https://example.org/news/solar-pool
            title: Solar panels halve the pool's power bill
            link: https://example.org/news/solar-pool
            summary: The public swimming pool has cut its power bill in half. The saving comes from two hundred solar panels
              on its roof. The pool will use the money to offer free swimming lessons for children.
            published: '2026-03-04T07:00:00+00:00'
  - step: digest[0].summary
    calls:
      - read: model
        request:
          messages:
            - role: user
              content: |
                Summarise this news story in one short sentence.

                Town library opens on Sundays
                The town library will open on Sundays from next month. The new hours are ten in the morning to four in the afternoon. Many families asked for the change because they work during the week. The town council will pay for two more librarians.
          model: local:HuggingFaceTB/SmolLM2-360M-Instruct
          max_tokens: 1000
          temperature: 0.0
        result:
          text: The town library will open on Sundays from next month, with hours ten in the morning to four in the afternoon.
          cut_short: false
          input_tokens: 99
          output_tokens: 24
    gave:
      text:
        - The town library will open on Sundays from next month, with hours ten in the morning to four in the afternoon.
  - step: digest[0].entry
    gave:
      text:
        - |
          ## Town library opens on Sundays
          The town library will open on Sundays from next month, with hours ten in the morning to four in the afternoon.
          https://example.org/news/library-sundays
  - step: digest[1].summary
    calls:
      - read: model
        request:
          messages:
            - role: user
              content: |
                Summarise this news story in one short sentence.

                New bridge shortens the way to school
                A new footbridge over the river opened this week. It cuts the walk to the primary school from thirty minutes to ten. The bridge is for walkers and cyclists only. It took one year to build.
          model: local:HuggingFaceTB/SmolLM2-360M-Instruct
          max_tokens: 1000
          temperature: 0.0
        result:
          text: A new footbridge over the River Thames in London has reduced the walk to the primary school from 30 minutes
            to 10 minutes.
          cut_short: false
          input_tokens: 95
          output_tokens: 30
    gave:
      text:
        - {$sha256: 51843644ca608a6f}
  - step: digest[1].entry
    gave:
      text:
        - |
          ## New bridge shortens the way to school
          A new footbridge over the River Thames in London has reduced the walk to the primary school from 30 minutes to 10 minutes.
          https://example.org/news/new-bridge
  - step: digest[2].summary
    calls:
      - read: model
        request:
          messages:
            - role: user
              content: |
                Summarise this news story in one short sentence.

                Solar panels halve the pool's power bill
                The public swimming pool has cut its power bill in half. The saving comes from two hundred solar panels on its roof. The pool will use the money to offer free swimming lessons for children.
          model: local:HuggingFaceTB/SmolLM2-360M-Instruct
          max_tokens: 1000
          temperature: 0.0
        result:
          text: Solar panels halve the pool's power bill
          cut_short: false
          input_tokens: 92
          output_tokens: 10
    gave:
      text: [Solar panels halve the pool's power bill]
  - step: digest[2].entry
    gave:
      text:
        - |
          ## Solar panels halve the pool's power bill
          Solar panels halve the pool's power bill
          https://example.org/news/solar-pool
  - step: digest
    gave:
      results:
        - - |
            ## Town library opens on Sundays
            The town library will open on Sundays from next month, with hours ten in the morning to four in the afternoon.
            https://example.org/news/library-sundays
          - |
            ## New bridge shortens the way to school
            A new footbridge over the River Thames in London has reduced the walk to the primary school from 30 minutes to 10 minutes.
            https://example.org/news/new-bridge
          - |
            ## Solar panels halve the pool's power bill
            Solar panels halve the pool's power bill
            https://example.org/news/solar-pool
  - step: page
    gave:
      text:
        - |+
          # Morning brief

          ## Town library opens on Sundays
          The town library will open on Sundays from next month, with hours ten in the morning to four in the afternoon.
          https://example.org/news/library-sundays

          ## New bridge shortens the way to school
          A new footbridge over the River Thames in London has reduced the walk to the primary school from 30 minutes to 10 minutes.
          https://example.org/news/new-bridge

          ## Solar panels halve the pool's power bill
          Solar panels halve the pool's power bill
          https://example.org/news/solar-pool

files:
  treadle-file:e4a735c8b9902be04a4913e781bca4d7d34161826fb08514b9edd50577144829/sample-feed.xml:
    text: |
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
