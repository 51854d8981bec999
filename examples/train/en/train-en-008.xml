<author lang="en"><documents>
<document><![CDATA[loonie zig morning again night rain 2017]]></document>
<document><![CDATA[today #alfa work morning new my brekkie train again https://example.org/p]]></document>
<document><![CDATA[long long arvo night #alfa long old good train !!!]]></document>
<document><![CDATA[🌵 so train night so brekkie good today with :)]]></document>
<document><![CDATA[loonie a zig the good so the work friend with 2017]]></document>
<document><![CDATA[zig friend morning again really the poutine a a &amp;]]></document>
<document><![CDATA[long really morning the zig morning poutine rain new :)]]></document>
<document><![CDATA[toque train again my #beta night my !!!]]></document>
<document><![CDATA[at work long a train zig the arvo the :)]]></document>
<document><![CDATA[rain at home good #alfa a toque really @demo]]></document>
</documents></author>
