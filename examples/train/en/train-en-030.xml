<author lang="en"><documents>
<document><![CDATA[so hurling zig home old my rain :(]]></document>
<document><![CDATA[night 🎈 the yoke my old old my again the !!!]]></document>
<document><![CDATA[old friend rain again yoke new #alfa my 2017]]></document>
<document><![CDATA[today again long #alfa yoke rain the !!!]]></document>
<document><![CDATA[new night zag with long morning craic home long the !!!]]></document>
<document><![CDATA[new a 🎈 brekkie today long train really good https://example.org/p]]></document>
<document><![CDATA[today loonie old again work long #alfa new :)]]></document>
<document><![CDATA[rain good home with #beta good rain hurling with work 2017]]></document>
<document><![CDATA[old work morning train with long #beta yoke new :(]]></document>
<document><![CDATA[#alfa friend hurling again really my train really https://example.org/p]]></document>
</documents></author>
