<author lang="en"><documents>
<document><![CDATA[the work home arvo #beta with the new a old &amp;]]></document>
<document><![CDATA[zag today long my servo good :)]]></document>
<document><![CDATA[friend #alfa yoke train today at :)]]></document>
<document><![CDATA[night at morning brekkie long zig good https://example.org/p]]></document>
<document><![CDATA[the really night night zag yoke rain my the home @demo]]></document>
<document><![CDATA[rain #alfa my a craic old work night again &amp;]]></document>
<document><![CDATA[arvo 🌵 old work friend again old a so :)]]></document>
<document><![CDATA[good really rain craic the so #alfa morning home :(]]></document>
<document><![CDATA[again good home home arvo the #alfa rain :(]]></document>
<document><![CDATA[hurling old zig old again today night the train https://example.org/p]]></document>
</documents></author>
